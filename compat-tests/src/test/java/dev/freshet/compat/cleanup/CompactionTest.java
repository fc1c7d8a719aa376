package dev.freshet.compat.cleanup;

import static dev.freshet.compat.harness.Answers.batches;
import static dev.freshet.compat.harness.Answers.records;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.Requests;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CompactionTest {
  private static final String COMPACT = "cleanup.policy=compact";

  @AutoClose private final BrokerProcess broker = EagerCleanup.broker().start();
  private final long now = System.currentTimeMillis();

  @ParameterizedTest
  @EnumSource
  void keepsEachKeysLastRecordInItsBatchAndCodec(CompressionType codec) {
    try (var log = EagerCleanup.partition(broker, COMPACT)) {
      log.append(keyed(now - 9, "a=1", "b=1", "c=1").codec(codec));
      log.append(keyed(now - 5, "a=2", "c=2").codec(codec));
      endSegment(log);

      awaitContents(log, "1:b=1", "3:a=2", "4:c=2");

      RecordBatch thinned = batches(log.fetch(0)).get(0);
      assertThat(List.of(thinned.baseOffset(), thinned.lastOffset())).containsExactly(0L, 2L);
      assertThat(thinned.compressionType()).isEqualTo(codec);
      assertThat(log.offsetFor(now - 9).offset()).isOne();
      assertThat(log.offsetFor(now - 8).offset()).isEqualTo(3);
      assertThat(log.offsetFor(Requests.EARLIEST).offset()).isZero();
    }
  }

  @Test
  void aFetchInsideAGapGoesOnIntoLaterSegmentsAndEmptiedOnesAreMerged() {
    try (var log = EagerCleanup.partition(broker, COMPACT)) {
      log.append(keyed(now, "first=1"));
      IntStream.range(0, 10).forEach(i -> endSegment(log));
      long last = log.append(keyed(now, "last=1"));

      Eventually.holds(
          () -> {
            endSegment(log); // Each pass merges what the one before has emptied.
            assertThat(survivors(log)).extracting(Record::offset).startsWith(0L, last);
            assertThat(log.files(broker, ".log")).hasSizeLessThan(6);
          });

      for (long offset = 1; offset <= last; offset++) {
        assertThat(records(log.fetch(offset)).get(0).offset())
            .as("from %d", offset)
            .isEqualTo(last);
      }
    }
  }

  @Test
  void aReaderSeesEveryKeysLastValueWhileSegmentsAreSwapped() {
    var random = new Random(1);
    var expected = new HashMap<String, String>();
    try (var log = EagerCleanup.partition(broker, COMPACT)) {
      Eventually.holds(
          () -> {
            for (int i = 0; i < 50; i++) {
              String key = "key" + random.nextInt(40);
              expected.put(key, random.nextLong() + "x".repeat(200));
              log.append(Batch.of().add(now, key, expected.get(key)));
              var seen = new HashMap<String, String>();
              survivors(log).forEach(record -> seen.put(text(record.key()), text(record.value())));
              if (!seen.equals(expected)) { // Not an assertion, which would be tried again.
                throw new IllegalStateException("Read " + seen + " but wrote " + expected);
              }
            }
            assertThat(log.endOffset() - survivors(log).size())
                .as("records removed")
                .isGreaterThan(200);
          });
    }
  }

  @Test
  void recordsYoungerThanTheMinimumLagAreLeftAlone() {
    long longAgo = now - Duration.ofDays(1).toMillis();
    try (var log = EagerCleanup.partition(broker, COMPACT, "min.compaction.lag.ms=3600000")) {
      log.append(keyed(longAgo, "old=1", "old=2"));
      log.append(EagerCleanup.wholeSegment(longAgo));
      log.append(keyed(now, "young=1", "young=2"));
      endSegment(log);

      awaitContents(log, "1:old=2", "3:young=1", "4:young=2");
    }
  }

  @Test
  void aTombstonesTimeRunsFromItsFirstCleaningAndOutlastsAKill() {
    long longAgo = now - Duration.ofDays(1).toMillis();
    try (var before = EagerCleanup.partition(broker, COMPACT, "delete.retention.ms=3600000")) {
      long beforeCleaning = System.currentTimeMillis();
      before.append(keyed(longAgo, "a=1", "a"));
      endSegment(before);
      awaitContents(before, "1:a=null");
      long horizon = batches(before.fetch(0)).get(0).deleteHorizonMs().orElseThrow();
      assertThat(horizon - 3_600_000).isBetween(beforeCleaning, System.currentTimeMillis());

      broker.kill();

      try (var after = before.reconnect(broker.start())) {
        after.append(keyed(now, "b=1", "b=2"));
        endSegment(after);
        awaitContents(after, "1:a=null", "4:b=2");
        assertThat(batches(after.fetch(0)).get(0).deleteHorizonMs()).hasValue(horizon);
        assertThat(records(after.fetch(0)).get(0).timestamp()).isEqualTo(longAgo);
      }
    }
  }

  @Test
  void aTombstoneGoesAfterItsTime() {
    try (var log = EagerCleanup.partition(broker, COMPACT, "delete.retention.ms=1")) {
      log.append(keyed(now, "a=1", "b=1", "a"));

      Eventually.holds(
          () -> {
            endSegment(log);
            assertThat(contents(log)).containsExactly("1:b=1");
          });
    }
  }

  @Test
  @Differs("quiet-compaction")
  void aTombstoneGoesWithNoFurtherWrites() {
    try (var log = EagerCleanup.partition(broker, COMPACT, "delete.retention.ms=500")) {
      log.append(keyed(now, "a=1", "b=1", "a"));
      endSegment(log);

      awaitContents(log, "1:b=1");
    }
  }

  @Test
  @Differs("quiet-compaction")
  void theMaximumLagHoldsWithNoFurtherWritesAndTheLogKeepsItsEnd() {
    try (var log =
        EagerCleanup.partition(
            broker, COMPACT, "max.compaction.lag.ms=200", "delete.retention.ms=1")) {
      log.append(keyed(now, "a=1", "a=2", "b=1"));
      log.append(keyed(now, "b"));

      awaitContents(log, "1:a=2");

      assertThat(batches(log.fetch(3))).extracting(RecordBatch::lastOffset).containsExactly(3L);
    }
  }

  @Test
  void aProducersLastBatchStaysThoughEmpty() {
    try (var log = EagerCleanup.partition(broker, COMPACT)) {
      long producerId = log.client().newProducerId();
      log.append(keyed(now, "a=1").producer(producerId, 0, 0));
      log.append(keyed(now, "a=2", "a=3").producer(producerId, 0, 1));
      log.append(keyed(now, "a=4"));
      endSegment(log);

      awaitContents(log, "3:a=4");

      assertThat(batches(log.fetch(0)))
          .filteredOn(RecordBatch::hasProducerId)
          .extracting(RecordBatch::baseOffset, RecordBatch::lastSequence, RecordBatch::countOrNull)
          .containsExactly(tuple(1L, 2, 0));
    }
  }

  /** Records from {@code key=value}, or a tombstone from a key alone. */
  private static Batch keyed(long timestamp, String... entries) {
    Batch batch = Batch.of();
    for (String entry : entries) {
      String[] parts = entry.split("=", 2);
      batch.add(timestamp, parts[0], parts.length == 2 ? parts[1] : null);
    }
    return batch;
  }

  private void endSegment(OnePartition log) {
    log.append(EagerCleanup.wholeSegment(now));
  }

  private static void awaitContents(OnePartition log, String... expected) {
    Eventually.holds(() -> assertThat(contents(log)).containsExactly(expected));
  }

  /** The records as {@code offset:key=value}, without those that only end a segment. */
  private static List<String> contents(OnePartition log) {
    return survivors(log).stream()
        .filter(record -> !text(record.key()).equals("filler"))
        .map(record -> record.offset() + ":" + text(record.key()) + "=" + text(record.value()))
        .toList();
  }

  /** Reads the whole log as a consumer does, going on after the last offset of each batch. */
  private static List<Record> survivors(OnePartition log) {
    var all = new ArrayList<Record>();
    long end = log.endOffset();
    for (long offset = 0; offset < end; ) {
      List<RecordBatch> fetched = batches(log.fetch(offset));
      if (fetched.isEmpty()) {
        throw new IllegalStateException("A consumer would be stuck at offset " + offset);
      }
      fetched.forEach(batch -> batch.forEach(all::add));
      offset = fetched.get(fetched.size() - 1).nextOffset();
    }
    return all;
  }

  private static String text(ByteBuffer bytes) {
    return bytes == null ? null : Utils.utf8(bytes);
  }
}
