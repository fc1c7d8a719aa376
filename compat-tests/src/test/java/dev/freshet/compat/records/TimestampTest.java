package dev.freshet.compat.records;

import static dev.freshet.compat.harness.Answers.batches;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.SharedBroker;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@SharedBroker
class TimestampTest {
  private static final long HOUR_MS = 3_600_000;

  private final long now = System.currentTimeMillis();
  private final BrokerProcess broker;

  TimestampTest(BrokerProcess broker) {
    this.broker = broker;
  }

  @ParameterizedTest
  @EnumSource
  void keepsTheProducersTimesAndMendsAnUnsetMaximum(CompressionType codec) {
    Batch batch = Batch.of().add(now - 5, null, "a").add(now, null, "b").add(now - 9, null, "c");
    try (var log = OnePartition.create(broker)) {
      log.append(batch.codec(codec).damageHeader(b -> b.putLong(Batch.MAX_TIMESTAMP_AT, -1)));

      RecordBatch stored = batches(log.fetch(0)).get(0);
      assertThat(stored.timestampType()).isEqualTo(TimestampType.CREATE_TIME);
      assertThat(stored.maxTimestamp()).isEqualTo(now);
      assertThat(stored)
          .extracting(record -> record.timestamp())
          .containsExactly(now - 5, now, now - 9);
      assertThat(log.offsetFor(now).offset()).isOne();
    }
  }

  @Test
  void mendsAMaximumThatNoRecordReaches() {
    try (var log = OnePartition.create(broker)) {
      log.append(at(now).damageHeader(b -> b.putLong(Batch.MAX_TIMESTAMP_AT, Long.MAX_VALUE)));

      assertThat(batches(log.fetch(0)).get(0).maxTimestamp()).isEqualTo(now);
    }
  }

  @ParameterizedTest
  @EnumSource
  void stampsTheAppendTimeWhereTheTopicAsks(CompressionType codec) {
    try (var log = OnePartition.create(broker, Map.of("message.timestamp.type", "LogAppendTime"))) {
      Batch batch = at(1_000).add(now + 9 * HOUR_MS, null, "b").codec(codec);

      long appendTime = log.client().produce(log.topic(), 0, batch).logAppendTimeMs();

      assertThat(appendTime).isBetween(now, System.currentTimeMillis());
      RecordBatch stored = batches(log.fetch(0)).get(0);
      assertThat(stored.timestampType()).isEqualTo(TimestampType.LOG_APPEND_TIME);
      assertThat(stored)
          .extracting(record -> record.timestamp())
          .containsExactly(appendTime, appendTime);
      assertThat(log.offsetFor(2_000).offset()).isZero();
      assertThat(log.offsetFor(appendTime + 1).offset()).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "LZ4"})
  void aProducersClaimOfAnAppendTimeIsDropped(CompressionType codec) {
    try (var log = OnePartition.create(broker)) {
      short attributes = (short) (codec.id | 0x08);
      log.append(
          at(now).codec(codec).damageHeader(b -> b.putShort(Batch.ATTRIBUTES_AT, attributes)));

      RecordBatch stored = batches(log.fetch(0)).get(0);
      assertThat(stored.timestampType()).isEqualTo(TimestampType.CREATE_TIME);
      assertThat(stored.maxTimestamp()).isEqualTo(now);
    }
  }

  @Test
  void byDefaultRefusesOnlyRecordsOverAnHourAhead() {
    try (var log = OnePartition.create(broker, Map.of("retention.ms", "-1"))) {
      assertThat(log.refusal(at(now).add(now + 2 * HOUR_MS, null, "b")))
          .isEqualTo(Errors.INVALID_TIMESTAMP);
      assertThat(log.append(at(now + HOUR_MS / 2))).isZero();
      assertThat(log.append(at(0))).isOne();
    }
  }

  @Test
  void refusesRecordsOlderThanTheTopicAllowsButNotThoseWithNoTime() {
    try (var log =
        OnePartition.create(broker, Map.of("message.timestamp.before.max.ms", "" + HOUR_MS))) {
      assertThat(log.refusal(at(now - 2 * HOUR_MS))).isEqualTo(Errors.INVALID_TIMESTAMP);
      assertThat(log.append(at(now - HOUR_MS / 2))).isZero();
      assertThat(log.append(at(RecordBatch.NO_TIMESTAMP))).isOne();
    }
  }

  private static Batch at(long timestamp) {
    return Batch.of().add(timestamp, null, "a");
  }
}
