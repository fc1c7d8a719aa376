package dev.freshet.compat.records;

import static dev.freshet.compat.harness.Answers.batches;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Versions;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@SharedBroker
class IdempotenceTest {
  @AutoClose private final OnePartition log;
  private final long producerId;

  IdempotenceTest(BrokerProcess broker) {
    log = OnePartition.create(broker);
    producerId = log.client().newProducerId();
  }

  static IntStream initVersions() {
    return Versions.of(ApiKeys.INIT_PRODUCER_ID);
  }

  @ParameterizedTest
  @MethodSource("initVersions")
  void handsOutANewProducerIdInEveryVersion(int version) {
    var request = new InitProducerIdRequestData().setTransactionalId(null);
    var answer = new AtomicReference<InitProducerIdResponseData>();

    Eventually.holds(
        () -> {
          answer.set(log.client().call(request, version));
          assertThat(answer.get().errorCode()).isZero();
        });

    assertThat(answer.get().producerId()).isGreaterThan(producerId);
    assertThat(answer.get().producerEpoch()).isZero();
  }

  @Test
  void aRetryOfAnyOfTheLastFiveBatchesGetsItsOriginalOffset() {
    log.append(Batch.of("other"));
    for (int sequence = 0; sequence < 12; sequence += 2) {
      log.append(pair(0, sequence));
    }

    for (int sequence = 2; sequence < 12; sequence += 2) {
      assertThat(log.append(pair(0, sequence))).isEqualTo(1 + sequence);
    }
    assertThat(log.refusal(pair(0, 0))).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(log.endOffset()).isEqualTo(13);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 100})
  void refusesAGapOrAnOverlap(int sequence) {
    log.append(pair(0, 0));

    assertThat(log.refusal(pair(0, sequence))).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(log.append(pair(0, 2))).isEqualTo(2);
  }

  @Test
  void aRefusedBatchDoesNotUseUpItsSequence() {
    log.append(pair(0, 0));
    log.refusal(pair(0, 2).damageRecords(records -> Arrays.copyOf(records, 3)));

    assertThat(log.append(pair(0, 2))).isEqualTo(2);
    assertThat(log.endOffset()).isEqualTo(4);
  }

  @Test
  void anUnknownProducerMayStartAtAnySequence() {
    log.append(Batch.of("other"));

    assertThat(log.append(pair(3, 41))).isOne();
    assertThat(log.append(pair(3, 43))).isEqualTo(3);
  }

  @Test
  @Differs("first-sequence")
  void aSecondBatchCannotOvertakeTheFirstOnANewPartition() {
    assertThat(log.refusal(pair(0, 2))).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(log.append(pair(0, 0))).isZero();
    assertThat(log.append(pair(0, 2))).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"2147483646, 0", "2147483647, 1"})
  void sequencesWrapBetweenAndInsideBatches(int last, int next) {
    log.append(Batch.of("other"));
    log.append(pair(0, last));

    assertThat(log.append(pair(0, next))).isEqualTo(3);
    assertThat(log.append(pair(0, last))).isOne();
    assertThat(log.endOffset()).isEqualTo(5);
  }

  @Test
  void aNewEpochStartsAtZeroAndFencesTheOld() {
    log.append(pair(0, 0));

    assertThat(log.refusal(pair(1, 2))).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(log.append(pair(1, 0))).isEqualTo(2);
    assertThat(log.refusal(pair(0, 2))).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
    assertThat(log.refusal(pair(0, 0))).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
  }

  @Test
  void producersCountApart() {
    long otherId = log.client().newProducerId();

    assertThat(log.append(pair(0, 0))).isZero();
    assertThat(log.append(Batch.of("a", "b").producer(otherId, 0, 0))).isEqualTo(2);
    assertThat(log.append(pair(0, 2))).isEqualTo(4);
    assertThat(batches(log.fetch(0)))
        .extracting(RecordBatch::producerId, RecordBatch::baseSequence)
        .containsExactly(tuple(producerId, 0), tuple(otherId, 0), tuple(producerId, 2));
  }

  private Batch pair(int epoch, int baseSequence) {
    return Batch.of("a", "b").producer(producerId, epoch, baseSequence);
  }
}
