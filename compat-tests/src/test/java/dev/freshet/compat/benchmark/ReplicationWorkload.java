package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Full batches with acks=all to three replicas, under the flush settings that are equal. */
final class ReplicationWorkload {
  private static final int CONNECTIONS = 4;
  private static final int LEADER = 1;

  /** Of each replica. */
  private static final long MAX_PRODUCED_BYTES = 1_000_000_000L;

  private ReplicationWorkload() {}

  static void run(Trials trials) throws Exception {
    Options options = trials.options();
    List<Flush> chosen =
        Stream.of(Flush.NEVER, Flush.ALWAYS).filter(options.flushes::contains).toList();
    assertThat(chosen).as("--flush must include never or always").isNotEmpty();
    for (BrokerKind broker : trials.brokers()) {
      Cluster cluster = trials.nodes().cluster(broker);
      var elapsed = new Stopwatch();
      // Three JVMs compile on the same cores, and Kafka still gains after the usual time.
      for (int i = 0; elapsed.isWithin(options.warmUpTime().multipliedBy(3)); i++) {
        measure(cluster, chosen.get(i % chosen.size()), options.measuringTime());
      }
    }
    for (Flush flush : chosen) {
      trials.inRounds(
          broker -> measure(trials.nodes().cluster(broker), flush, options.measuringTime()));
    }
  }

  private static List<Figure> measure(Cluster cluster, Flush flush, Duration time)
      throws Exception {
    LoadTopic topic = cluster.createTopic(CONNECTIONS, index -> LEADER, flush.topicConfig());
    Node leader = cluster.nodes().get(LEADER - 1);
    leader.awaitEndOffsets(topic);
    String name = "Produce 16 KiB to three replicas, " + flush.description();
    List<Figure> figures = new ArrayList<>();
    try (var load =
        new ProduceLoad(leader.address(), topic, CONNECTIONS, JsonRecords.fullBatch())) {
      load.run(time, 1); // Not timed: a new partition's first answer waits for its followers.
      long cpuNanos = cluster.cpuNanos();
      var elapsed = new Stopwatch();
      long requests = load.run(time, MAX_PRODUCED_BYTES);
      figures.add(new Figure(name + " (requests/s)", requests / elapsed.seconds()));
      cpuNanos = cluster.cpuNanos() - cpuNanos;
      figures.add(new Figure(name + " (CPU µs/request)", cpuNanos / 1e3 / requests));
      load.checkStored();
    }
    assertThat(cluster.describe(topic, LEADER))
        .allSatisfy(partition -> assertThat(partition.isrNodes()).hasSize(Cluster.SIZE));
    cluster.deleteTopic(topic);
    return figures;
  }
}
