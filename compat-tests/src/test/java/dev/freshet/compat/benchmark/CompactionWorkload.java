package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.SimpleRecord;

/**
 * Whether compaction takes time in proportion to the data. The record at offset {@code n} has key
 * {@code n / 2}, so every batch must be rewritten and exactly the odd offsets survive.
 */
final class CompactionWorkload {
  private static final int SMALL_BATCHES = 3_000;
  private static final int SEGMENT_MS = 1_000;

  private static final Map<String, String> EAGER_CLEANER =
      Map.of(
          "log.cleaner.backoff.ms",
          "10",
          "log.flush.interval.messages",
          String.valueOf(Long.MAX_VALUE));

  private static final Map<String, String> TOPIC_CONFIG =
      Map.of(
          "segment.ms", String.valueOf(SEGMENT_MS),
          "segment.bytes", String.valueOf(64 << 20),
          "min.cleanable.dirty.ratio", "0.001");

  private CompactionWorkload() {}

  static void run(Trials trials) throws Exception {
    long small = trials.options().scaled(SMALL_BATCHES) * JsonRecords.PER_FULL_BATCH;
    var nodes = new EnumMap<BrokerKind, Node>(BrokerKind.class);
    for (BrokerKind broker : trials.brokers()) {
      Node node = trials.nodes().prepare(broker, EAGER_CLEANER);
      node.start();
      compactMs(node, 2 * small); // Warms up the cleaner.
      nodes.put(broker, node);
    }
    trials.inRounds(
        broker -> {
          double smallMs = compactMs(nodes.get(broker), small);
          double largeMs = compactMs(nodes.get(broker), 10 * small);
          return List.of(
              new Figure("Compact " + Report.format((double) small) + " records (ms)", smallMs),
              new Figure("Compact " + Report.format(10.0 * small) + " records (ms)", largeMs),
              new Figure("Compact ten times the data ÷ once", largeMs / smallMs));
        });
  }

  private static double compactMs(Node node, long count) throws Exception {
    LoadTopic topic = node.createTopic(1, TOPIC_CONFIG);
    double millis;
    try (var client = new DirectClient(node.address())) {
      var values = new JsonRecords();
      for (long offset = 0; offset < count; offset += JsonRecords.PER_FULL_BATCH) {
        client.produceToEachPartition(topic, batchAt(offset, values));
      }
      // The active segment is never compacted, so one more batch starts a new one.
      Thread.sleep(SEGMENT_MS + 100);
      client.produceToEachPartition(topic, batchAt(count, values));
      Machine.settleDisk();

      var elapsed = new Stopwatch();
      node.overrideTopicSetting(topic.name(), "cleanup.policy", "compact");
      node.awaitThat("compaction", () -> isGone(client, topic, count - 2));
      millis = elapsed.millis();
      checkSurvivors(client, topic, count);
    }
    node.deleteTopic(topic);
    return millis;
  }

  private static MemoryRecords batchAt(long baseOffset, JsonRecords values) {
    var records = new SimpleRecord[JsonRecords.PER_FULL_BATCH];
    long now = System.currentTimeMillis();
    Arrays.setAll(
        records,
        i ->
            new SimpleRecord(
                now,
                ByteBuffer.allocate(Long.BYTES).putLong((baseOffset + i) / 2).array(),
                values.nextValue()));
    return MemoryRecords.withRecords(Compression.NONE, records);
  }

  private static boolean isGone(DirectClient client, LoadTopic topic, long offset)
      throws IOException {
    for (Record record : client.fetch(topic, 0, offset, 1).records()) {
      if (record.offset() >= offset) {
        return record.offset() > offset;
      }
    }
    return false;
  }

  private static void checkSurvivors(DirectClient client, LoadTopic topic, long count)
      throws IOException {
    long expected = 1;
    while (expected < count) {
      long from = expected - 1;
      for (Record record : client.fetch(topic, 0, from, 1 << 20).records()) {
        if (expected > count) {
          return;
        }
        if (record.offset() != expected || record.key().getLong() != expected / 2) {
          throw new AssertionError(
              "After compaction, offset "
                  + record.offset()
                  + " is not the newest record of key "
                  + expected / 2);
        }
        expected += 2;
      }
      assertThat(expected - 1).as("progress of a fetch at offset %d", from).isGreaterThan(from);
    }
  }
}
