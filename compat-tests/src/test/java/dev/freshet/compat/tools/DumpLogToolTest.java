package dev.freshet.compat.tools;

import static dev.freshet.compat.tools.PartitionFolder.dump;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.Test;

/** Kafka's dump-log reads the broker's files and finds nothing wrong with them. */
@SharedBroker
class DumpLogToolTest {
  private static final Map<String, String> SMALL_SEGMENTS = Map.of("segment.bytes", "1048576");

  /** Ten batches of two such values fill a small segment. */
  private static final String LARGE_VALUE = "x".repeat(50_000);

  @Test
  void printsTheRecordsOfEveryCodec(BrokerProcess broker) {
    Topic topic = broker.createTopic(1);
    long now = System.currentTimeMillis();
    var expected = new ArrayList<String>();
    try (var client = broker.connect()) {
      for (CompressionType codec : CompressionType.values()) {
        Batch batch =
            Batch.of().add(now, "key", codec.name).add(now + 1, "gone", null).codec(codec);
        long offset = client.produce(topic, 0, batch).baseOffset();
        expected.add(
            "baseOffset: %d lastOffset: %d count: 2 .* partitionLeaderEpoch: 0 .* CreateTime: %d .* compresscodec: %s .* isvalid: true"
                .formatted(offset, offset + 1, now + 1, codec));
        expected.add(
            "\\| offset: %d CreateTime: %d .* key: key payload: %s".formatted(offset, now, codec));
        expected.add(
            "\\| offset: %d CreateTime: %d .* valueSize: -1 .* key: gone"
                .formatted(offset + 1, now + 1));
      }
    }

    List<String> lines =
        dump(new PartitionFolder(broker, topic.name()).files(".log"), "--print-data-log");

    assertLinesMatch(expected, lines.subList(2, lines.size()));
  }

  @Test
  void verifiesTheFilesAfterACleanStopAndAfterACrash() {
    try (var broker = BrokerProcess.create().start()) {
      Topic topic = broker.createTopic(1, SMALL_SEGMENTS);
      var folder = new PartitionFolder(broker, topic.name());
      long producerId = newProducerId(broker);

      append(broker, topic, producerId, 0, 25);
      broker.stop();
      assertIndexesDescribeTheLog(folder, 25, 0);
      assertLastSnapshotHolds(folder, producerId, 25);

      broker.start().awaitServed(topic, 1);
      append(broker, topic, producerId, 25, 45);
      broker.kill();
      broker.start().awaitServed(topic, 1);
      append(broker, topic, producerId, 45, 48);
      // A running Kafka pads its active indexes with zeros, which dump-log takes for damage.
      broker.stop();
      assertIndexesDescribeTheLog(folder, 48, 2);
      assertLastSnapshotHolds(folder, producerId, 48);
    }
  }

  private static long newProducerId(BrokerProcess broker) {
    try (var client = broker.connect()) {
      return client.newProducerId();
    }
  }

  /** Writes the batches numbered from one bound up to the other, with times out of order. */
  private static void append(BrokerProcess broker, Topic topic, long producerId, int from, int to) {
    try (var client = broker.connect()) {
      for (int number = from; number < to; number++) {
        long time = System.currentTimeMillis() - (number % 4 == 3 ? 60_000 : 0);
        Batch batch = Batch.of().add(time, null, LARGE_VALUE).add(time - 1, null, LARGE_VALUE);
        assertThat(client.produce(topic, 0, batch.producer(producerId, 0, 2 * number)).baseOffset())
            .isEqualTo(2L * number);
      }
    }
  }

  private static void assertIndexesDescribeTheLog(
      PartitionFolder folder, int batchCount, int restarts) {
    List<Path> segments = folder.files(".log");
    List<Path> indexes = folder.files(".index", ".timeindex");
    assertThat(segments).hasSize(batchCount / 10 + 1);
    assertThat(indexes).hasSize(2 * segments.size());
    assertThat(dump(indexes, "--index-sanity-check"))
        .filteredOn(line -> line.endsWith(" passed sanity check."))
        .hasSameSizeAs(indexes);

    // Dumping an index also verifies each of its entries against the segment.
    List<String> lines = dump(folder.files(".log", ".index", ".timeindex"));
    List<String> batches =
        rewrite(lines, "baseOffset: \\d+ lastOffset: (\\d+) .* position: (\\d+) .*", "$1@$2");
    assertThat(batches).hasSize(batchCount);
    // Each batch is longer than the index interval, so it has an entry unless it is the first
    // of a segment or the first after a start.
    assertThat(rewrite(lines, "offset: (\\d+) position: (\\d+)", "$1@$2"))
        .isSubsetOf(batches)
        .doesNotHaveDuplicates()
        .hasSizeGreaterThanOrEqualTo(batchCount - segments.size() - restarts);
    assertThat(rewrite(lines, "timestamp: (\\d+) offset: (\\d+)", "$2@$1"))
        .hasSizeGreaterThanOrEqualTo(segments.size())
        .isSubsetOf(
            rewrite(
                lines, "baseOffset: \\d+ lastOffset: (\\d+) .* CreateTime: (\\d+) .*", "$1@$2"));
  }

  private static void assertLastSnapshotHolds(
      PartitionFolder folder, long producerId, int batchCount) {
    int last = 2 * batchCount - 1;
    assertThat(dump(folder.files(".snapshot")))
        .last(STRING)
        .startsWith("producerId: " + producerId + " producerEpoch: 0 ")
        .contains("lastSequence: " + last + " lastOffset: " + last + " offsetDelta: 1 ");
  }

  private static List<String> rewrite(List<String> lines, String pattern, String replacement) {
    return lines.stream()
        .map(Pattern.compile(pattern)::matcher)
        .filter(Matcher::matches)
        .map(line -> line.replaceFirst(replacement))
        .toList();
  }
}
