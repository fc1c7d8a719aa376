package dev.freshet.compat.benchmark;

import dev.freshet.compat.benchmark.Workload.Section;
import dev.freshet.compat.harness.BrokerKind;
import java.nio.file.Files;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Runs the chosen workloads. The report goes to standard output, progress to standard error. */
public final class Benchmark {
  private Benchmark() {}

  public static void main(String[] args) throws Exception {
    var options = new Options();
    var command = new CommandLine(options).setCaseInsensitiveEnumValuesAllowed(true);
    try {
      command.parseArgs(args);
      if (!options.areInRange()) {
        throw new ParameterException(
            command,
            "--rounds, --seconds, --minutes and --size must be positive, and --warm-up not negative.");
      }
    } catch (ParameterException e) {
      System.exit(command.getParameterExceptionHandler().handleParseException(e, args));
    }
    if (options.help) {
      command.usage(System.out);
    } else {
      System.exit(run(options) ? 0 : 1);
    }
  }

  /** Returns whether every workload passed its checks. One that fails does not stop the others. */
  private static boolean run(Options options) throws Exception {
    var elapsed = new Stopwatch();
    var report = new Report();
    var nodes = new Nodes();
    // On any exit, the harness kills the brokers and deletes their data.
    var exiting = new AtomicBoolean();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> exiting.set(true)));
    String machine = Machine.describe();

    Section previous = null;
    for (Workload workload : EnumSet.copyOf(options.workloads)) {
      System.err.printf("%4.0f s: %s%n", elapsed.seconds(), workload);
      if (workload.section != previous || !workload.section.sharesProcesses()) {
        nodes.discardAll();
      }
      previous = workload.section;
      var trials = new Trials(options, brokersFor(workload, options), nodes);
      try {
        workload.run(trials);
        report.add(workload.section, trials.samples());
      } catch (Exception | AssertionError e) {
        if (exiting.get()) {
          return false;
        }
        e.printStackTrace();
        report.addFailure(workload);
        nodes.printLogs();
        nodes.discardAll();
      }
    }

    System.out.printf(
        Locale.ROOT,
        "%s%nMedian (lowest–highest). Rounds: %d of %s s, after %s s of warm-up. The run took %.0f s.%n%s",
        machine,
        options.rounds,
        Report.format(options.seconds),
        Report.format(options.warmUpSeconds),
        elapsed.seconds(),
        report.toMarkdown());
    if (options.chart != null) {
      Files.writeString(options.chart, report.toSvg());
    }
    return !report.hasFailures();
  }

  private static List<BrokerKind> brokersFor(Workload workload, Options options) {
    if (workload.section == Section.METERED) {
      return List.of(BrokerKind.FRESHET); // It is compared with itself.
    }
    if (!options.brokers.isEmpty()) {
      return List.copyOf(options.brokers);
    }
    return workload.section.leavesKafkaOut()
        ? List.of(BrokerKind.FRESHET)
        : List.of(BrokerKind.FRESHET, BrokerKind.KAFKA);
  }
}
