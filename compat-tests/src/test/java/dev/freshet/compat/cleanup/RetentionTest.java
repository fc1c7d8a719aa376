package dev.freshet.compat.cleanup;

import static dev.freshet.compat.cleanup.EagerCleanup.wholeSegment;
import static dev.freshet.compat.harness.Answers.error;
import static dev.freshet.compat.harness.Answers.values;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.Requests;
import java.time.Duration;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RetentionTest {
  private static final String AN_HOUR = "retention.ms=3600000";

  @AutoClose private final BrokerProcess broker = EagerCleanup.broker().start();
  private final long now = System.currentTimeMillis();
  private final long longAgo = now - Duration.ofDays(1).toMillis();

  @ParameterizedTest
  @ValueSource(strings = {"cleanup.policy=delete", "cleanup.policy=compact,delete"})
  void segmentsExpireInOrderByTheirLargestTimestamp(String policy) {
    try (var log =
        EagerCleanup.partition(broker, AN_HOUR, policy, "min.compaction.lag.ms=604800000")) {
      log.append(wholeSegment(longAgo));
      log.append(Batch.of().add(longAgo, "a", "old").add(now, "b", "new").add(longAgo, "c", "old"));
      log.append(wholeSegment(longAgo));
      log.append(wholeSegment(longAgo));

      awaitStart(log, 1);
      awaitAnotherPass();

      assertThat(log.offsetFor(Requests.EARLIEST).offset()).isOne();
      assertThat(error(log.fetch(0))).isEqualTo(Errors.OFFSET_OUT_OF_RANGE);
      assertThat(values(log.fetch(1))).startsWith("old", "new", "old");
      Eventually.holds(() -> assertThat(log.files(broker, ".log")).hasSize(3));
    }
  }

  @Test
  void segmentsGoWhileTheRestStillFillsTheRetainedSize() {
    int segmentBytes = wholeSegment(now).bytes().length;
    try (var log = EagerCleanup.partition(broker, "retention.bytes=" + (2 * segmentBytes + 1))) {
      IntStream.range(0, 8).forEach(i -> log.append(wholeSegment(now)));

      awaitStart(log, 5);
      awaitAnotherPass();

      assertThat(log.fetch(5).logStartOffset()).isEqualTo(5);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"retention.ms=-1", "cleanup.policy=compact", "cleanup.policy="})
  void someTopicsKeepOldRecords(String config) {
    try (var log = EagerCleanup.partition(broker, AN_HOUR, config)) {
      log.append(Batch.of().add(longAgo, "key", "old"));
      log.append(wholeSegment(longAgo));

      awaitAnotherPass();

      assertThat(values(log.fetch(0))).startsWith("old");
    }
  }

  @Test
  @Differs("delete-delay")
  void anExpiredSegmentsFilesGoAtOnce() {
    try (var log = EagerCleanup.partition(broker, AN_HOUR, "file.delete.delay.ms=3600000")) {
      log.append(wholeSegment(longAgo));
      log.append(wholeSegment(now));

      awaitStart(log, 1);

      Eventually.holds(
          () ->
              assertThat(log.files(broker, ""))
                  .isNotEmpty()
                  .noneMatch(file -> file.toString().contains("0".repeat(20) + ".log")));
    }
  }

  @Test
  void numberingGoesOnAfterEverythingExpiredAndAKill() {
    try (var before = EagerCleanup.partition(broker, AN_HOUR)) {
      before.append(Batch.of().add(longAgo, null, "a").add(longAgo, null, "b"));
      awaitStart(before, 2);
      assertThat(error(before.fetch(2))).isEqualTo(Errors.NONE);

      broker.kill();

      try (var after = before.reconnect(broker.start())) {
        assertThat(after.append(Batch.of("c"))).isEqualTo(2);
        assertThat(values(after.fetch(2))).containsExactly("c");
      }
    }
  }

  @Test
  void aProducerIsRememberedThoughItsRecordsAreGone() {
    try (var log = EagerCleanup.partition(broker, "retention.ms=1")) {
      long producerId = log.client().newProducerId();
      log.append(Batch.of("a").producer(producerId, 0, 0));
      awaitStart(log, 1);

      assertThat(log.refusal(Batch.of("c").producer(producerId, 0, 2)))
          .isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
      assertThat(log.append(Batch.of("b").producer(producerId, 0, 1))).isOne();
    }
  }

  /** Three expiries, one after the other, enclose a whole pass over every log. */
  private void awaitAnotherPass() {
    try (var witness = EagerCleanup.partition(broker, AN_HOUR)) {
      for (int i = 0; i < 3; i++) {
        awaitStart(witness, witness.append(wholeSegment(longAgo)) + 1);
      }
    }
  }

  private static void awaitStart(OnePartition log, long offset) {
    Eventually.holds(() -> assertThat(log.offsetFor(Requests.EARLIEST).offset()).isEqualTo(offset));
  }
}
