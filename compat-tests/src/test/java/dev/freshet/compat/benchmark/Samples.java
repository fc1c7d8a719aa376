package dev.freshet.compat.benchmark;

import dev.freshet.compat.harness.BrokerKind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The values that the rounds of a workload gave, by figure and broker. */
final class Samples {
  private final Map<String, Map<BrokerKind, List<Double>>> values = new LinkedHashMap<>();

  void add(BrokerKind broker, Figure figure) {
    values
        .computeIfAbsent(figure.name(), name -> new EnumMap<>(BrokerKind.class))
        .computeIfAbsent(broker, kind -> new ArrayList<>())
        .add(figure.value());
  }

  void addAll(Samples other) {
    values.putAll(other.values);
  }

  /** In the order in which they were first measured. */
  Set<String> figureNames() {
    return values.keySet();
  }

  boolean has(BrokerKind broker) {
    return values.values().stream().anyMatch(byBroker -> byBroker.containsKey(broker));
  }

  Spread spread(String figureName, BrokerKind broker) {
    return Spread.of(values.get(figureName).get(broker));
  }

  record Spread(double lowest, double median, double highest) {
    static Spread of(List<Double> values) {
      List<Double> sorted = values.stream().sorted().toList();
      int count = sorted.size();
      double median = (sorted.get((count - 1) / 2) + sorted.get(count / 2)) / 2;
      return new Spread(sorted.get(0), median, sorted.get(count - 1));
    }
  }
}
