package dev.freshet.compat.benchmark;

import dev.freshet.compat.harness.BrokerKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** What a workload runs on. It decides whose turn it is and keeps the figures. */
final class Trials {
  /** One measurement of one broker. */
  interface Trial {
    List<Figure> measure(BrokerKind broker) throws Exception;
  }

  /** One measurement of a broker that has not been started, and is discarded afterwards. */
  interface FreshTrial {
    List<Figure> measure(Node node) throws Exception;
  }

  /** One measurement of a running broker, which it leaves as it found it. */
  interface Load {
    List<Figure> measure(Node node, Flush flush, Duration time) throws Exception;
  }

  /** The warm-up divisor of a load that takes the same path through a broker as the one before. */
  static final int KNOWN_PATH = 4;

  /** The warm-up divisor of a load that runs code which the JIT compiler has yet to see. */
  static final int NEW_PATH = 2;

  private final Options options;
  private final List<BrokerKind> brokers;
  private final Nodes nodes;
  private final Samples samples = new Samples();

  Trials(Options options, List<BrokerKind> brokers, Nodes nodes) {
    this.options = options;
    this.brokers = brokers;
    this.nodes = nodes;
  }

  Options options() {
    return options;
  }

  List<BrokerKind> brokers() {
    return brokers;
  }

  Nodes nodes() {
    return nodes;
  }

  Samples samples() {
    return samples;
  }

  /** Measures each broker once per round. Who goes first alternates. */
  void inRounds(Trial trial) throws Exception {
    inRounds(broker -> options.rounds, trial);
  }

  /** As above, with so many rounds for each broker, up to the number that was asked for. */
  void inRounds(ToIntFunction<BrokerKind> rounds, Trial trial) throws Exception {
    var order = new ArrayList<>(brokers);
    for (int round = 0; round < options.rounds; round++) {
      for (BrokerKind broker : order) {
        if (round >= rounds.applyAsInt(broker)) {
          continue;
        }
        for (Figure figure : trial.measure(broker)) {
          samples.add(broker, figure);
          System.err.printf(
              "        %-7s %9s  %s%n", broker, Report.format(figure.value()), figure.name());
        }
      }
      Collections.reverse(order);
    }
  }

  /** Returns a trial that gives each measurement a broker of its own. */
  Trial onFreshBroker(Map<String, String> settings, FreshTrial trial) {
    return broker -> {
      Node node = nodes.prepare(broker, settings);
      List<Figure> figures = trial.measure(node);
      nodes.discard(node);
      return figures;
    };
  }

  /**
   * Warms the shared brokers up with the load, then measures it under each of the settings.
   *
   * @param warmUpDivisor shortens the warm-up of a broker that an earlier workload has warmed
   */
  void onSharedBrokers(Load load, int warmUpDivisor, Flush... settings) throws Exception {
    List<Flush> chosen = Stream.of(settings).filter(options.flushes::contains).toList();
    if (chosen.isEmpty()) {
      throw new IllegalArgumentException(
          "This workload needs --flush to include one of " + List.of(settings));
    }
    for (BrokerKind broker : brokers) {
      Duration time = options.warmUpTime().dividedBy(nodes.hasShared(broker) ? warmUpDivisor : 1);
      warmUp(nodes.shared(broker), load, chosen, time);
    }
    for (Flush flush : chosen) {
      inRounds(broker -> load.measure(nodes.shared(broker), flush, options.measuringTime()));
    }
  }

  /** Runs the load in slices, so that it passes through every setting and its data is deleted. */
  void warmUp(Node node, Load load, List<Flush> settings, Duration time) throws Exception {
    Duration slice =
        Collections.min(List.of(options.measuringTime(), time.dividedBy(settings.size())));
    var elapsed = new Stopwatch();
    for (int i = 0; elapsed.isWithin(time); i++) {
      load.measure(node, settings.get(i % settings.size()), slice);
    }
  }
}
