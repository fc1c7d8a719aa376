package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Finished;
import java.nio.file.Path;
import java.util.List;

/** Starts of a broker inside a test's JVM, timed by the programs in compat-tests/in-process. */
final class InProcessWorkload {
  private static final Path PROGRAMS = Checkout.root().resolve("compat-tests/in-process");
  private static final String PREFIX = "start ";
  private static final int LATER_STARTS = 10;

  private InProcessWorkload() {}

  static void run(Trials trials) throws Exception {
    var install = new ProcessBuilder(PROGRAMS.resolve("install").toString());
    Process installing = install.redirectErrorStream(true).start();
    installing.getInputStream().transferTo(System.err);
    assertThat(installing.waitFor()).as("exit status of %s", install.command()).isZero();
    for (BrokerKind broker : trials.brokers()) {
      startsMs(broker, 1); // Brings the jars into the page cache.
    }
    trials.inRounds(InProcessWorkload::measure);
  }

  private static List<Figure> measure(BrokerKind broker) {
    List<Double> all = startsMs(broker, 1 + LATER_STARTS);
    List<Double> later = all.stream().skip(1).sorted().toList();
    double median = (later.get((LATER_STARTS - 1) / 2) + later.get(LATER_STARTS / 2)) / 2;
    return List.of(
        new Figure("In a test's JVM: the first start, to a Metadata answer (ms)", all.get(0)),
        new Figure("In a test's JVM: a later start (ms)", median));
  }

  private static List<Double> startsMs(BrokerKind broker, int count) {
    boolean isKafka = broker == BrokerKind.KAFKA;
    Path folder = PROGRAMS.resolve(isKafka ? "target/kafka" : "target/freshet");
    List<String> command =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
            "-cp",
            folder + ":" + folder + "/*",
            isKafka ? "KafkaStarts" : "FreshetStarts",
            Integer.toString(count));
    List<Double> times =
        Finished.run(command, "").lines().stream()
            .filter(line -> line.startsWith(PREFIX))
            .map(line -> Double.valueOf(line.substring(PREFIX.length())))
            .toList();
    assertThat(times).hasSize(count);
    return times;
  }
}
