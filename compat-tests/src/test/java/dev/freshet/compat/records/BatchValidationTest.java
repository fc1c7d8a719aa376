package dev.freshet.compat.records;

import static dev.freshet.compat.harness.Answers.error;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.SharedBroker;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceResponseData.BatchIndexAndErrorMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@SharedBroker
class BatchValidationTest {
  private final BrokerProcess broker;
  @AutoClose private final OnePartition log;

  BatchValidationTest(BrokerProcess broker) {
    this.broker = broker;
    log = OnePartition.create(broker);
  }

  @ParameterizedTest
  @EnumSource
  void refusesAWrongChecksum(CompressionType codec) {
    byte[] batch = Batch.of("a").codec(codec).bytes();
    batch[batch.length - 1] ^= 1;

    assertThat(log.refusal(batch)).isEqualTo(Errors.CORRUPT_MESSAGE);
  }

  @Test
  void acceptsABatchOfTheLargestSizeAndNoMore() {
    Batch largest = Batch.of("x".repeat(500));
    try (var small =
        OnePartition.create(broker, Map.of("max.message.bytes", "" + largest.bytes().length))) {
      assertThat(small.append(largest)).isZero();
      assertThat(small.refusal(Batch.of("x".repeat(501)))).isEqualTo(Errors.MESSAGE_TOO_LARGE);
      assertThat(small.append(Batch.of("x".repeat(5_000)).codec(CompressionType.GZIP))).isOne();
    }
  }

  @Test
  void limitsTheDecompressedSizeOfEachRecordWhereTheTopicAsks() {
    String small = "x".repeat(900);
    try (var strict =
        OnePartition.create(broker, Map.of("max.decompressed.message.bytes", "1000"))) {
      assertThat(strict.append(Batch.of(small, small).codec(CompressionType.GZIP))).isZero();
      assertThat(strict.refusal(Batch.of(small + small).codec(CompressionType.GZIP)))
          .isEqualTo(Errors.INVALID_RECORD);
      assertThat(strict.append(Batch.of(small + small))).isEqualTo(2);
    }
  }

  @Test
  void refusesABatchLargerThanASegment() {
    var configs = Map.of("segment.bytes", "1048576", "max.message.bytes", "4000000");
    try (var small = OnePartition.create(broker, configs)) {
      assertThat(small.refusal(Batch.of("x".repeat(1_048_576))))
          .isEqualTo(Errors.RECORD_LIST_TOO_LARGE);
    }
  }

  static Stream<Named<Batch>> invalidBatches() {
    return Stream.of(CompressionType.NONE, CompressionType.LZ4)
        .flatMap(
            codec ->
                Stream.of(
                        named("no records", Batch.of()),
                        named(
                            "count above the last delta", header(b -> b.putInt(Batch.COUNT_AT, 3))),
                        named("negative count", header(b -> b.putInt(Batch.COUNT_AT, -1))),
                        named(
                            "last delta above the count",
                            header(b -> b.putInt(Batch.LAST_OFFSET_DELTA_AT, 5))),
                        named("fewer records than counted", counted(3)),
                        named("more records than counted", counted(1)),
                        named("billions of records counted", counted(Integer.MAX_VALUE)),
                        named("base offset not 0", header(b -> b.putLong(0, 7))),
                        named(
                            "control batch",
                            header(b -> b.put(Batch.ATTRIBUTES_AT + 1, (byte) (codec.id | 0x20)))),
                        named("producer id with no sequence", Batch.of("a").producer(1, 0, -1)),
                        named("last record cut short", body(r -> Arrays.copyOf(r, r.length - 1))),
                        named(
                            "spare byte after the records",
                            body(r -> Arrays.copyOf(r, r.length + 1))),
                        named("key past its record", recordField(4, 50)),
                        named("value past its record", recordField(5, 50)),
                        named("negative header count", recordField(7, -1)),
                        named("header past its record", recordField(7, 1)))
                    .map(c -> named(c.getName() + ", " + codec, c.getPayload().codec(codec))));
  }

  @ParameterizedTest
  @MethodSource("invalidBatches")
  void refusesAnInvalidBatchAndGoesOn(Batch batch) {
    assertThat(log.refusal(batch)).isEqualTo(Errors.INVALID_RECORD);
    assertThat(log.append(Batch.of("next"))).isZero();
  }

  @Test
  void refusesAnImpossibleLengthOrFormatAsCorrupt() {
    assertThat(log.refusal(header(b -> b.putInt(Batch.LENGTH_AT, 5))))
        .isEqualTo(Errors.CORRUPT_MESSAGE);
    assertThat(log.refusal(header(b -> b.putInt(Batch.LENGTH_AT, -1))))
        .isEqualTo(Errors.CORRUPT_MESSAGE);
    assertThat(log.refusal(header(b -> b.put(Batch.MAGIC_AT, (byte) 3))))
        .isEqualTo(Errors.CORRUPT_MESSAGE);
  }

  @Test
  void refusesAnythingButOneBatch() {
    byte[] one = Batch.of("a").bytes();
    byte[] two = ByteBuffer.allocate(2 * one.length).put(one).put(one).array();

    assertThat(log.refusal(two)).isEqualTo(Errors.INVALID_RECORD);
    assertThat(log.refusal(new byte[0])).isEqualTo(Errors.INVALID_RECORD);
    assertThat(log.refusal(Arrays.copyOf(one, one.length - 1))).isEqualTo(Errors.INVALID_RECORD);
  }

  @ParameterizedTest
  @ValueSource(bytes = {0, 1})
  void refusesOldMessageFormats(byte magic) {
    var old =
        MemoryRecords.withRecords(magic, Compression.NONE, new SimpleRecord(1L, new byte[100]));

    assertThat(log.refusal(Utils.toArray(old.buffer()))).isEqualTo(Errors.INVALID_RECORD);
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "GZIP"})
  void namesTheRecordsWithoutAKeyOnACompactedTopic(CompressionType codec) {
    long now = System.currentTimeMillis();
    Batch batch =
        Batch.of().add(now, "k", "a").add(now, null, "b").add(now, "", "c").add(now, null, "d");
    try (var compacted = OnePartition.create(broker, Map.of("cleanup.policy", "compact"))) {
      var answer = compacted.client().produce(compacted.topic(), 0, batch.codec(codec));

      assertThat(error(answer)).isEqualTo(Errors.INVALID_RECORD);
      assertThat(answer.errorMessage()).isNotBlank();
      assertThat(answer.recordErrors())
          .extracting(BatchIndexAndErrorMessage::batchIndex)
          .containsExactly(1, 3);
      assertThat(compacted.endOffset()).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource
  @Differs("record-checks")
  void refusesARecordThatClaimsMoreThanItsFields(CompressionType codec) {
    assertThat(log.refusal(recordField(0, 8).codec(codec))).isEqualTo(Errors.INVALID_RECORD);
  }

  @ParameterizedTest
  @EnumSource
  @Differs("record-checks")
  void refusesRecordsThatAreMisnumbered(CompressionType codec) {
    assertThat(log.refusal(Batch.of("a", "b", "c").offsetDeltas(0, 0, 2).codec(codec)))
        .isEqualTo(Errors.INVALID_RECORD);
  }

  @ParameterizedTest
  @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  @Differs("undecodable-batch")
  void refusesDataThatItsCodecCannotRead(CompressionType codec) {
    UnaryOperator<byte[]> cut =
        records -> {
          byte[] whole = Batch.compress(codec, records);
          return Arrays.copyOf(whole, whole.length - 12);
        };
    byte[] text = "\t is not compressed at all".getBytes(UTF_8);

    assertThat(log.refusal(Batch.of("a").codec(codec, records -> text)))
        .isEqualTo(Errors.INVALID_RECORD);
    assertThat(log.refusal(Batch.of("abcdefghijklmnop").codec(codec, cut)))
        .isEqualTo(Errors.INVALID_RECORD);
  }

  @Test
  @Differs("undecodable-batch")
  void refusesAnUnknownCodec() {
    assertThat(log.refusal(header(b -> b.putShort(Batch.ATTRIBUTES_AT, (short) 7))))
        .isEqualTo(Errors.INVALID_RECORD);
  }

  @Test
  @Differs("odd-batches")
  void refusesWhatNoProducerShouldSend() {
    byte[] sound = Batch.of("a").bytes();
    Batch withDeleteHorizon = header(b -> b.putShort(Batch.ATTRIBUTES_AT, (short) 0x40));
    var nullRecords = Requests.produce(log.topic(), 0, sound);
    nullRecords.topicData().forEach(entry -> entry.partitionData().get(0).setRecords(null));

    assertThat(log.refusal(Arrays.copyOf(sound, sound.length + 3)))
        .isEqualTo(Errors.INVALID_RECORD);
    assertThat(log.refusal(withDeleteHorizon)).isEqualTo(Errors.INVALID_RECORD);
    assertThat(log.refusal(Batch.of("a").producer(5, -1, 0))).isEqualTo(Errors.INVALID_RECORD);
    assertThat(log.refusal(recordField(4, -2))).isEqualTo(Errors.INVALID_RECORD);
    assertThat(error(log.client().produce(nullRecords, 12))).isEqualTo(Errors.INVALID_RECORD);
  }

  private static Batch header(Consumer<ByteBuffer> damage) {
    return Batch.of("a", "b").damageHeader(damage);
  }

  private static Batch counted(int count) {
    return header(
        b -> b.putInt(Batch.COUNT_AT, count).putInt(Batch.LAST_OFFSET_DELTA_AT, count - 1));
  }

  private static Batch body(UnaryOperator<byte[]> damage) {
    return Batch.of("a", "b").damageRecords(damage);
  }

  /**
   * The first record has a byte each for length, attributes, time, offset, key length, value
   * length, value and header count.
   */
  private static Batch recordField(int position, int value) {
    return body(records -> ByteBuffer.wrap(records).put(position, Batch.varint(value)).array());
  }
}
