package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.GroupRequests;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Whether ten times as many of a thing take more than ten times the time or the heap. */
final class GrowthWorkloads {
  private static final int PARTITIONS = 10;
  private static final String AN_HOUR_MS = "3600000";

  /** Makes so many of a thing, one after another, and returns what removes them again. */
  private interface Maker {
    AutoCloseable make(Node node, LoadTopic topic, int count) throws Exception;
  }

  private record Cost(double millis, double heapMegabytes) {}

  private GrowthWorkloads() {}

  static void partitions(Trials trials) throws Exception {
    compare(trials, "partitions", 1_000, GrowthWorkloads::usePartitions);
  }

  static void data(Trials trials) throws Exception {
    compare(trials, "stored megabytes", 300, GrowthWorkloads::storeAndRead);
  }

  static void groups(Trials trials) throws Exception {
    compare(trials, "groups", 1_000, GrowthWorkloads::joinGroups);
  }

  static void connections(Trials trials) throws Exception {
    compare(trials, "connections", 500, GrowthWorkloads::connect);
  }

  static void producerIds(Trials trials) throws Exception {
    compare(trials, "producer ids", 10_000, GrowthWorkloads::writeAsNewProducers);
  }

  private static void compare(Trials trials, String things, int usual, Maker maker)
      throws Exception {
    int few = (int) trials.options().scaled(usual);
    var settings = new HashMap<>(Flush.BROKER_NEVER_SYNCS);
    settings.put("group.consumer.max.session.timeout.ms", AN_HOUR_MS);
    settings.put("group.consumer.session.timeout.ms", AN_HOUR_MS);
    trials.inRounds(
        trials.onFreshBroker(
            settings,
            node -> {
              node.addJvmOptions(Holdings.JVM_OPTIONS);
              node.start();
              measure(node, maker, 10 * few); // Or the compiler's work would flatter the ratio.
              Cost once = measure(node, maker, few);
              Cost tenfold = measure(node, maker, 10 * few);
              String small = Report.format(few) + " " + things;
              String large = Report.format(10 * few) + " " + things;
              String ratio = "Ten times the " + things + " ÷ once: ";
              return List.of(
                  new Figure(small + " (ms)", once.millis),
                  new Figure(large + " (ms)", tenfold.millis),
                  new Figure(ratio + "time", tenfold.millis / once.millis),
                  new Figure(small + " (MB of heap)", once.heapMegabytes),
                  new Figure(large + " (MB of heap)", tenfold.heapMegabytes),
                  new Figure(ratio + "heap", tenfold.heapMegabytes / once.heapMegabytes));
            }));
  }

  private static Cost measure(Node node, Maker maker, int count) throws Exception {
    LoadTopic topic = node.createTopic(PARTITIONS, Map.of());
    long heapBytes = node.holdings().heapBytes();
    Cost cost;
    var elapsed = new Stopwatch();
    try (var made = maker.make(node, topic, count)) {
      cost = new Cost(elapsed.millis(), (node.holdings().heapBytes() - heapBytes) / 1e6);
    }
    node.deleteTopic(topic);
    return cost;
  }

  /** They are created as one topic, and each gets one record. */
  private static AutoCloseable usePartitions(Node node, LoadTopic unused, int count)
      throws Exception {
    LoadTopic topic = node.createTopic(count, Map.of());
    try (var client = new DirectClient(node.address())) {
      client.produceToEachPartition(topic, JsonRecords.single());
      assertThat(client.endOffsets(topic)).as("end offsets").containsOnly(1);
    }
    return () -> node.deleteTopic(topic);
  }

  private static AutoCloseable storeAndRead(Node node, LoadTopic topic, int megabytes)
      throws Exception {
    ProduceLoad.fill(node.address(), topic, megabytes * 1_000_000L);
    for (int partition = 0; partition < PARTITIONS; partition++) {
      try (var reading = new LogReading(node, topic, partition)) {
        do {
          reading.next();
        } while (!reading.isAtStart());
      }
    }
    return () -> {}; // It goes with the topic.
  }

  /** Each group has one member, which commits an offset for each partition. */
  private static AutoCloseable joinGroups(Node node, LoadTopic topic, int count) throws Exception {
    var client = new DirectClient(node.address());
    client.awaitGroupCoordinator();
    List<String> ids = new ArrayList<>();
    while (ids.size() < count) {
      String id = topic.name() + "-group" + ids.size();
      ids.add(id);
      int epoch = client.heartbeat(GroupRequests.join(id, "member", topic.name()));
      client.commit(
          GroupRequests.commit(id, topic.name(), PARTITIONS, 0)
              .setMemberId("member")
              .setGenerationIdOrMemberEpoch(epoch));
    }
    return () -> {
      try (client) {
        for (String id : ids) {
          client.heartbeat(GroupRequests.join(id, "member", topic.name()).setMemberEpoch(-1));
        }
      }
      node.admin().deleteConsumerGroups(ids).all().get();
    };
  }

  /** Each connection asks once when it is made, and once more when all are. */
  private static AutoCloseable connect(Node node, LoadTopic topic, int count) throws Exception {
    int openFiles = node.usage().openFiles();
    List<DirectClient> clients = new ArrayList<>();
    while (clients.size() < count) {
      var client = new DirectClient(node.address());
      clients.add(client);
      client.metadata();
    }
    for (DirectClient client : clients) {
      client.metadata();
    }
    return () -> {
      for (DirectClient client : clients) {
        client.close();
      }
      node.awaitThat(
          "the end of the connections", () -> node.usage().openFiles() <= openFiles + 10);
    };
  }

  /** Each producer gets its id, and writes one record to one partition. */
  private static AutoCloseable writeAsNewProducers(Node node, LoadTopic topic, int count)
      throws Exception {
    var record = new SimpleRecord(System.currentTimeMillis(), new JsonRecords().nextValue());
    try (var client = new DirectClient(node.address())) {
      for (int i = 0; i < count; i++) {
        long id = client.newProducerId();
        client.produce(
            topic,
            IntStream.of(i % PARTITIONS),
            MemoryRecords.withIdempotentRecords(Compression.NONE, id, (short) 0, 0, record));
      }
      assertThat(LongStream.of(client.endOffsets(topic)).sum())
          .as("records stored")
          .isEqualTo(count);
    }
    return () -> {}; // They go with the topic.
  }
}
