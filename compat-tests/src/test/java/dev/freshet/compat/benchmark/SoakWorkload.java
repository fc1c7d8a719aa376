package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** A long, mixed load in which all that is made also ends, so that whatever grows is a leak. */
final class SoakWorkload {
  /** Open files rise and fall within each minute, so a few readings would not find their median. */
  private static final int READINGS_PER_QUARTER = 45;

  /** What would take days to expire does so within a minute. */
  private static final Map<String, String> SHORT_LIVES =
      Map.of(
          "offsets.retention.minutes", "1",
          "offsets.retention.check.interval.ms", "5000",
          "transactional.id.expiration.ms", "60000",
          "transaction.remove.expired.transaction.cleanup.interval.ms", "5000",
          "producer.id.expiration.ms", "60000",
          "producer.id.expiration.check.interval.ms", "5000",
          "log.retention.check.interval.ms", "5000",
          "log.cleaner.backoff.ms", "5000",
          "group.consumer.min.session.timeout.ms", "10000",
          "group.consumer.session.timeout.ms", "10000");

  /** A thing that must not grow, and by how much it may differ without having grown. */
  private enum Gauge {
    HEAP("heap after a collection (MB)", 0.5),
    DIRECT("direct memory (MB)", 4.2), // One chunk of Netty's pool.
    THREADS("threads", 4),
    FILES("open files", 16);

    final String title;
    final double slack;

    Gauge(String title, double slack) {
      this.title = title;
      this.slack = slack;
    }

    double read(Node node) throws IOException {
      return switch (this) {
        case HEAP -> node.holdings().heapBytes() / 1e6;
        case DIRECT -> node.holdings().directBytes() / 1e6;
        case THREADS -> node.usage().threads();
        case FILES -> node.usage().openFiles();
      };
    }
  }

  private SoakWorkload() {}

  static void run(Trials trials) throws Exception {

    Duration time = trials.options().soakTime();
    trials.inRounds(broker -> 1, trials.onFreshBroker(SHORT_LIVES, node -> soak(node, time)));
  }

  private static List<Figure> soak(Node node, Duration time) throws Exception {
    node.addJvmOptions(Holdings.JVM_OPTIONS);
    node.start();
    Duration quarter = time.dividedBy(4);
    Map<Gauge, Double> early;
    Map<Gauge, Double> late;
    String earlyClasses;
    String lateClasses;
    try (var load = new MixedLoad(node)) {
      try (var background = new Background()) {
        load.startIn(background);
        watch(node, background, quarter); // Pools, caches and the internal topics fill.
        early = watch(node, background, quarter);
        earlyClasses = node.holdings().largestClasses();
        watch(node, background, quarter);
        late = watch(node, background, quarter);
        lateClasses = node.holdings().largestClasses();
      }
      load.check();
    }
    System.err.printf("The heap at half time:%n%s%nAt the end:%n%s%n", earlyClasses, lateClasses);

    var figures = new ArrayList<Figure>();
    for (Gauge gauge : Gauge.values()) {
      assertThat(late.get(gauge))
          .as("%s in the last quarter, after %s in the second", gauge.title, early.get(gauge))
          .isLessThanOrEqualTo(early.get(gauge) + gauge.slack);
      figures.add(new Figure("Second quarter: " + gauge.title, early.get(gauge)));
      figures.add(new Figure("Last quarter: " + gauge.title, late.get(gauge)));
    }
    return figures;
  }

  /** Returns the median of each gauge over the time. */
  private static Map<Gauge, Double> watch(Node node, Background background, Duration time)
      throws Exception {
    var readings = new EnumMap<Gauge, List<Double>>(Gauge.class);
    var elapsed = new Stopwatch();
    for (int i = 1; i <= READINGS_PER_QUARTER; i++) {
      background.runFor(
          time.multipliedBy(i).dividedBy(READINGS_PER_QUARTER).minusNanos(elapsed.nanos()));
      var line = new ArrayList<String>();
      for (Gauge gauge : Gauge.values()) {
        double value = gauge.read(node);
        readings.computeIfAbsent(gauge, absent -> new ArrayList<>()).add(value);
        line.add(Report.format(value) + " " + gauge.title);
      }
      System.err.println("        " + String.join(", ", line));
    }
    var medians = new EnumMap<Gauge, Double>(Gauge.class);
    readings.forEach((gauge, values) -> medians.put(gauge, Samples.Spread.of(values).median()));
    return medians;
  }
}
