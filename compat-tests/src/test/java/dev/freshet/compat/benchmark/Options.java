package dev.freshet.compat.benchmark;

import dev.freshet.compat.harness.BrokerKind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line. */
@Command(
    name = "compat-tests/benchmark",
    description =
        "Runs Freshet and Apache Kafka in turn on the same workloads, and prints Markdown tables.",
    sortOptions = false,
    showDefaultValues = true)
final class Options {
  @Parameters(
      paramLabel = "WORKLOAD",
      showDefaultValue = Visibility.NEVER,
      description = "Any of ${COMPLETION-CANDIDATES}. With none, all but soak run.")
  List<Workload> workloads = List.copyOf(EnumSet.complementOf(EnumSet.of(Workload.SOAK)));

  @Option(
      names = "--broker",
      split = ",",
      paramLabel = "NAME",
      showDefaultValue = Visibility.NEVER,
      description =
          "freshet, kafka or freshet,kafka. Without it both run, but the workloads of scale and growth and the soak run on Freshet alone.")
  Set<BrokerKind> brokers = Set.of();

  @Option(
      names = "--flush",
      split = ",",
      paramLabel = "SETTING",
      description =
          "The flush settings to try in the produce, latency, commit, transactions, perf-test and replication workloads.")
  Set<Flush> flushes = EnumSet.allOf(Flush.class);

  @Option(names = "--rounds", paramLabel = "N", description = "Measurements of each figure.")
  int rounds = 3;

  @Option(names = "--seconds", paramLabel = "S", description = "Length of one measurement.")
  double seconds = 3;

  @Option(
      names = "--warm-up",
      paramLabel = "S",
      description =
          "Seconds of load before a process is measured. Each later workload on that process gets less.")
  double warmUpSeconds = 20;

  @Option(names = "--minutes", paramLabel = "M", description = "Length of the soak.")
  double minutes = 30;

  @Option(
      names = "--size",
      paramLabel = "FACTOR",
      description = "Multiplies amounts of stored data and large numbers of things.")
  double size = 1;

  @Option(
      names = "--chart",
      paramLabel = "FILE",
      showDefaultValue = Visibility.NEVER,
      description = "Also writes an SVG chart of the ratios to Kafka.")
  Path chart;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this text.")
  boolean help;

  boolean areInRange() {
    return rounds > 0 && seconds > 0 && minutes > 0 && size > 0 && warmUpSeconds >= 0;
  }

  Duration measuringTime() {
    return Duration.ofMillis((long) (seconds * 1000));
  }

  Duration warmUpTime() {
    return Duration.ofMillis((long) (warmUpSeconds * 1000));
  }

  Duration soakTime() {
    return Duration.ofMillis((long) (minutes * 60_000));
  }

  long scaled(long amount) {
    return Math.max(1, Math.round(amount * size));
  }
}
