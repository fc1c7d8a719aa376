package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** One-record writes to brokers that sync every write, with slow_sync.c loaded into both. */
final class GroupCommitWorkload {
  private static final int MIN_CONNECTIONS = 16;

  private final Node node;
  private final Path counterFile;
  private final LoadTopic topic;

  private GroupCommitWorkload(Trials trials, BrokerKind broker, int partitions) throws Exception {
    node = trials.nodes().prepare(broker, Map.of());
    counterFile = Files.write(node.logDir().resolveSibling("syncs"), new byte[Long.BYTES]);
    node.setEnvironment("LD_PRELOAD", System.getProperty("benchmark.slowSync"));
    node.setEnvironment("SYNC_COUNTER_FILE", counterFile.toString());
    node.start();

    // Without syncs, enough requests pass for the JIT compiler to do its work.
    Trials.Load warmUp = RawWorkloads.produce("1 record", JsonRecords.single());
    trials.warmUp(node, warmUp, List.of(Flush.NEVER), trials.options().warmUpTime().dividedBy(2));

    topic = node.createTopic(partitions, Flush.ALWAYS.topicConfig());
    try (var client = new DirectClient(node.address())) {
      client.produceToEachPartition(topic, JsonRecords.single()); // A first write creates files.
    }
    Machine.settleDisk();
  }

  static void run(Trials trials) throws Exception {
    Options options = trials.options();
    var counts = new TreeSet<>(List.of(1, (int) options.scaled(100), (int) options.scaled(1_000)));
    var workloads = new EnumMap<BrokerKind, GroupCommitWorkload>(BrokerKind.class);
    for (BrokerKind broker : trials.brokers()) {
      workloads.put(broker, new GroupCommitWorkload(trials, broker, counts.last()));
    }
    for (int busy : counts) {
      trials.inRounds(broker -> workloads.get(broker).measure(busy, options.measuringTime()));
    }
  }

  private List<Figure> measure(int busy, Duration time) throws IOException {
    var busyPart = new LoadTopic(topic.name(), topic.id(), busy);
    int connections = Math.max(MIN_CONNECTIONS, busy);
    try (var load = new ProduceLoad(node.address(), busyPart, connections, JsonRecords.single())) {
      long syncs = syncCount();
      var elapsed = new Stopwatch();
      long writes = load.run(time, Long.MAX_VALUE);
      double seconds = elapsed.seconds();
      syncs = syncCount() - syncs;
      assertThat(syncs).as("syncs counted by slow_sync.c").isPositive();
      load.checkStored();

      String name = Report.format(busy) + (busy == 1 ? " busy partition" : " busy partitions");
      return List.of(
          new Figure(name + " (writes/s)", writes / seconds),
          new Figure(name + " (writes/sync)", (double) writes / syncs));
    }
  }

  private long syncCount() throws IOException {
    return ByteBuffer.wrap(Files.readAllBytes(counterFile))
        .order(ByteOrder.nativeOrder())
        .getLong();
  }
}
