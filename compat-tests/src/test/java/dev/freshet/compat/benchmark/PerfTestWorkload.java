package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Finished;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Kafka's own producer-perf-test and consumer-perf-test, with the rates that they print. */
final class PerfTestWorkload {
  private static final int PARTITIONS = 4;

  /** With a quarter as many, the producer's JVM compiles for nearly all of its run. */
  private static final long RECORDS = 4_000_000;

  private static final int RECORD_BYTES = 1024;

  /** The heap and collector of the tools' scripts, and numbers printed the same way everywhere. */
  private static final List<String> JVM_OPTIONS =
      List.of("-Xmx512m", "-XX:+UseG1GC", "-Duser.language=en", "-Duser.country=US");

  private PerfTestWorkload() {}

  static void run(Trials trials) throws Exception {
    long records = trials.options().scaled(RECORDS);
    trials.onSharedBrokers(
        (node, flush, time) -> measure(node, flush, records),
        Trials.NEW_PATH,
        Flush.NEVER,
        Flush.DEFAULT);
  }

  private static List<Figure> measure(Node node, Flush flush, long records) throws Exception {
    LoadTopic topic = node.createTopic(PARTITIONS, flush.topicConfig());
    String common =
        "--bootstrap-server %s --topic %s --num-records %s"
            .formatted(node.bootstrapServers(), topic.name(), records);

    long startNanos = node.usage().cpuNanos();
    List<String> produced =
        run("ProducerPerformance", common + " --throughput -1 --record-size " + RECORD_BYTES);
    long produceNanos = node.usage().cpuNanos() - startNanos;
    assertThat(LongStream.of(node.awaitEndOffsets(topic)).sum())
        .as("records stored")
        .isEqualTo(records);
    Machine.settleDisk();

    startNanos = node.usage().cpuNanos();
    List<String> consumed = run("ConsumerPerformance", common + " --group " + topic.name());
    long consumeNanos = node.usage().cpuNanos() - startNanos;
    assertThat(column(consumed, "data.consumed.in.nMsg"))
        .as("records read")
        .isEqualTo((double) records);
    node.deleteTopic(topic);

    // The last line reads "1000 records sent, 512.5 records/sec (...".
    String producedPerSecond = produced.get(produced.size() - 1).split(" ", -1)[3];
    String producer = "`producer-perf-test`, " + flush.description();
    String consumer = "`consumer-perf-test`, " + flush.description();
    return List.of(
        new Figure(producer + " (records/s)", Double.parseDouble(producedPerSecond)),
        new Figure(producer + " (CPU µs/record)", produceNanos / 1e3 / records),
        new Figure(consumer + " (records/s)", column(consumed, "fetch.nMsg.sec")),
        new Figure(consumer + " (CPU µs/record)", consumeNanos / 1e3 / records));
  }

  private static List<String> run(String tool, String arguments) {
    String mainClass = "org.apache.kafka.tools." + tool;
    return Finished.run(Checkout.java(JVM_OPTIONS, mainClass, arguments.split(" ", -1)), "")
        .lines();
  }

  /** The consumer prints a line of names and a line of values. */
  private static double column(List<String> lines, String name) {
    int index = Arrays.asList(lines.get(0).split(", ", -1)).indexOf(name);
    return Double.parseDouble(lines.get(lines.size() - 1).split(", ", -1)[index]);
  }
}
