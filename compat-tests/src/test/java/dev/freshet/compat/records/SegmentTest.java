package dev.freshet.compat.records;

import static dev.freshet.compat.harness.Answers.values;
import static dev.freshet.compat.harness.Requests.readFrom;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Answers;
import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.SharedBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.Test;

@SharedBroker
class SegmentTest {
  private static final int SEGMENT_BYTES = 1 << 20;

  @Test
  void rollsBeforeASegmentWouldPassItsSize(BrokerProcess broker) throws IOException {
    List<String> sent = IntStream.range(0, 25).mapToObj(i -> i + "x".repeat(100_000)).toList();
    long start = System.currentTimeMillis();
    try (var log = OnePartition.create(broker, Map.of("segment.bytes", "" + SEGMENT_BYTES))) {
      for (int i = 0; i < sent.size(); i++) {
        log.append(Batch.of().add(start + i, null, sent.get(i)));
      }

      assertThat(baseOffsets(log.files(broker, ".log"))).containsExactly(0L, 10L, 20L);
      assertThat(baseOffsets(log.files(broker, ".index"))).contains(0L, 10L);
      assertThat(baseOffsets(log.files(broker, ".timeindex"))).contains(0L, 10L);
      assertThat(log.allValues()).isEqualTo(sent);
      for (int i = 0; i < sent.size(); i++) {
        assertThat(values(log.fetch(i))).startsWith(sent.get(i));
        assertThat(log.offsetFor(start + i).offset()).isEqualTo(i);
      }
    }
  }

  @Test
  void rollsWhenARecordIsTooMuchYoungerThanTheSegmentsFirst(BrokerProcess broker)
      throws IOException {
    long start = System.currentTimeMillis();
    try (var log = OnePartition.create(broker, Map.of("segment.ms", "600000"))) {
      log.append(Batch.of().add(start, null, "a"));
      log.append(Batch.of().add(start + 600_000, null, "b"));
      log.append(Batch.of().add(start + 600_001, null, "c"));
      log.append(Batch.of().add(start, null, "d"));

      assertThat(baseOffsets(log.files(broker, ".log"))).containsExactly(0L, 2L);
      assertThat(log.allValues()).containsExactly("a", "b", "c", "d");
    }
  }

  @Test
  void rollsWhenAnIndexIsFull(BrokerProcess broker) throws IOException {
    var configs = Map.of("segment.index.bytes", "120", "index.interval.bytes", "1");
    try (var log = OnePartition.create(broker, configs)) {
      List<String> sent = IntStream.range(0, 50).mapToObj(i -> "record " + i).toList();
      sent.forEach(value -> log.append(Batch.of(value)));

      assertThat(log.files(broker, ".log")).hasSizeGreaterThan(2);
      assertThat(log.files(broker, "index"))
          .allSatisfy(index -> assertThat(Files.size(index)).isLessThanOrEqualTo(120));
      assertThat(log.allValues()).isEqualTo(sent);
    }
  }

  @Test
  void aSegmentHoldsTheBytesThatAFetchReturns(BrokerProcess broker) throws IOException {
    try (var log = OnePartition.create(broker)) {
      log.append(Batch.of("a", "b"));
      log.append(Batch.of("c").codec(CompressionType.LZ4));

      assertThat(log.files(broker, ".log").get(0)).hasBinaryContent(Answers.bytes(log.fetch(0)));
    }
  }

  @Test
  void aFetchThatWaitsForMoreThanItsSegmentHoldsIsAnswered(BrokerProcess broker) {
    try (var log = OnePartition.create(broker, Map.of("segment.bytes", "" + SEGMENT_BYTES))) {
      log.append(Batch.of("small"));
      log.append(Batch.of("x".repeat(SEGMENT_BYTES - 100)));
      var request =
          Requests.fetch(log.topic(), readFrom(0, 0))
              .setMinBytes(10_000)
              .setMaxWaitMs(Integer.MAX_VALUE);

      assertThat(values(log.client().fetch(request, 12))).startsWith("small");
    }
  }

  private static List<Long> baseOffsets(List<Path> files) {
    return files.stream()
        .map(file -> Long.valueOf(file.getFileName().toString().substring(0, 20)))
        .toList();
  }
}
