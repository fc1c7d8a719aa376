package dev.freshet.compat.benchmark;

import dev.freshet.compat.harness.BrokerKind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The values that the rounds of a workload gave, by figure and broker. */
final class Samples {
  private final Map<String, Map<BrokerKind, List<Double>>> values = new LinkedHashMap<>();
  private final Map<String, List<Double>> floors = new HashMap<>();

  void add(BrokerKind broker, Figure figure) {
    values
        .computeIfAbsent(figure.name(), name -> new EnumMap<>(BrokerKind.class))
        .computeIfAbsent(broker, kind -> new ArrayList<>())
        .add(figure.value());
  }

  /** Adds what the {@link Floor} gave for a figure of the brokers. */
  void addFloor(Figure figure) {
    floors.computeIfAbsent(figure.name(), name -> new ArrayList<>()).add(figure.value());
  }

  void addAll(Samples other) {
    floors.putAll(other.floors);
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

  boolean hasFloors() {
    return !floors.isEmpty();
  }

  Optional<Spread> floor(String figureName) {
    return Optional.ofNullable(floors.get(figureName)).map(Spread::of);
  }

  /** Freshet's median divided by Kafka's. */
  double ratio(String figureName) {
    return spread(figureName, BrokerKind.FRESHET).median()
        / spread(figureName, BrokerKind.KAFKA).median();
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
