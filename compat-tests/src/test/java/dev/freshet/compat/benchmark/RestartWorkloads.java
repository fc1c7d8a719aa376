package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import java.io.IOException;
import java.nio.file.Files;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Whether the time to come back grows with the data stored. */
final class RestartWorkloads {
  private static final int PARTITIONS = 8;
  private static final long STORED_BYTES = 10_000_000_000L;
  private static final long BYTES_BELOW_RECOVERY_POINT = 2_000_000_000L;
  private static final long BYTES_PAST_RECOVERY_POINT = 20_000_000;

  /** Long enough that a checkpoint seldom falls between the last writes and the kill. */
  private static final Map<String, String> FREQUENT_CHECKPOINTS =
      Map.of("log.flush.offset.checkpoint.interval.ms", "3000");

  private final Node node;
  private final LoadTopic topic;
  private long[] endOffsets;

  private RestartWorkloads(Node node, long sizeBytes) throws Exception {
    this.node = node;
    node.start();
    // Kafka's recovery point moves only with a sync.
    topic = node.createTopic(PARTITIONS, Flush.ALWAYS.topicConfig());
    endOffsets = ProduceLoad.fill(node.address(), topic, sizeBytes);
  }

  static void cleanRestart(Trials trials) throws Exception {
    long sizeBytes = trials.options().scaled(STORED_BYTES);
    var workloads = fill(trials, Map.of(), sizeBytes);
    String stored = "Clean restart with " + Report.format(sizeBytes / 1e9) + " GB";
    trials.inRounds(
        broker -> {
          Node empty = trials.nodes().prepare(broker, Map.of());
          var elapsed = new Stopwatch();
          empty.start();
          double emptyMs = elapsed.millis();
          trials.nodes().discard(empty);

          RestartWorkloads full = workloads.get(broker);
          double fullMs = full.restartMs();
          full.node.stop();
          return List.of(
              new Figure("Empty start, to the first answer (ms)", emptyMs),
              new Figure(stored + ", until all partitions answer (ms)", fullMs),
              new Figure(stored + " ÷ empty start", fullMs / emptyMs));
        });
  }

  static void recovery(Trials trials) throws Exception {
    long sizeBytes = trials.options().scaled(BYTES_BELOW_RECOVERY_POINT);
    long tailBytes = trials.options().scaled(BYTES_PAST_RECOVERY_POINT);
    var workloads = fill(trials, FREQUENT_CHECKPOINTS, sizeBytes);
    String name = "Recovery with " + Report.format(sizeBytes / 1e9) + " GB: ";
    trials.inRounds(broker -> workloads.get(broker).crashAndRecover(name, tailBytes));
  }

  /** Returns, for each kind, a broker that holds the data and has been stopped cleanly. */
  private static Map<BrokerKind, RestartWorkloads> fill(
      Trials trials, Map<String, String> settings, long sizeBytes) throws Exception {
    var workloads = new EnumMap<BrokerKind, RestartWorkloads>(BrokerKind.class);
    for (BrokerKind broker : trials.brokers()) {
      var workload = new RestartWorkloads(trials.nodes().prepare(broker, settings), sizeBytes);
      workload.node.stop();
      workloads.put(broker, workload);
    }
    return workloads;
  }

  private List<Figure> crashAndRecover(String name, long tailBytes) throws Exception {
    restartMs();
    long cleanReadBytes = node.usage().readBytes();
    node.awaitThat("a checkpoint at the log's end", () -> recordsPastRecoveryPoint() == 0);
    endOffsets = ProduceLoad.fill(node.address(), topic, tailBytes);
    node.kill();
    long batches = recordsPastRecoveryPoint() / JsonRecords.PER_FULL_BATCH;
    long pastBytes = batches * JsonRecords.fullBatch().sizeInBytes();

    double recoveryMs = restartMs();
    long readBytes = node.usage().readBytes();
    node.stop();
    return List.of(
        new Figure(name + "data past the recovery point (MB)", pastBytes / 1e6),
        new Figure(name + "read after `kill -9` (MB)", readBytes / 1e6),
        new Figure(name + "read after a clean stop (MB)", cleanReadBytes / 1e6),
        new Figure(name + "restart after `kill -9`, until all partitions answer (ms)", recoveryMs));
  }

  private double restartMs() throws Exception {
    var elapsed = new Stopwatch();
    node.start();
    assertThat(node.awaitEndOffsets(topic)).as("end offsets after a restart").isEqualTo(endOffsets);
    return elapsed.millis();
  }

  /** Both brokers keep a line of "topic partition offset" for each recovery point. */
  private long recordsPastRecoveryPoint() throws IOException {
    try (var lines = Files.lines(node.logDir().resolve("recovery-point-offset-checkpoint"))) {
      return LongStream.of(endOffsets).sum()
          - lines
              .filter(line -> line.startsWith(topic.name() + " "))
              .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
              .sum();
    }
  }
}
