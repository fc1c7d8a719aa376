package dev.freshet.storage.batch;

import static dev.freshet.storage.batch.Batches.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.batch.Validation.Fault;
import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.codec.Compression;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BatchValidatorTest {
  private static final long NOW_MS = 1_000_000;
  private static final BatchRules RULES = rules(null, false);

  private final Decompressors decompressors = new Decompressors();

  @AfterEach
  void freeDecompressors() {
    decompressors.close();
  }

  @ParameterizedTest
  @EnumSource(Codec.class)
  void kafkasBatchesAreAcceptedAsTheyAreFromEitherKindOfBuffer(Codec codec) throws IOException {
    SimpleRecord[] records = variedRecords();
    ByteBuffer sent = Batches.of(codec, records).bytes();

    for (ByteBuffer copy :
        List.of(ByteBuffer.allocate(sent.limit()), ByteBuffer.allocateDirect(sent.limit()))) {
      RecordBatch stored = accepted(copy.put(sent.duplicate()).flip(), RULES);

      assertThat(stored.bytes()).isEqualTo(sent);
      BatchBuilder rebuilt = BatchBuilder.replacing(stored, codec, OptionalLong.empty());
      try (RecordReader reader = decompressors.open(stored)) {
        for (LogRecord record = reader.read(); record != null; record = reader.read()) {
          rebuilt.add(record);
        }
      }
      assertThat(readByKafka(rebuilt.build())).containsExactly(records);
    }
  }

  @ParameterizedTest
  @EnumSource(Codec.class)
  void aTopicsCodecReplacesTheProducersInAFormThatKafkaReads(Codec codec) {
    SimpleRecord[] records = variedRecords();
    ByteBuffer sent = Batches.of(codec == Codec.LZ4 ? Codec.GZIP : Codec.LZ4, records).bytes();

    RecordBatch stored = accepted(sent, rules(Compression.atDefaultLevel(codec), false));

    assertThat(stored.codec()).isEqualTo(codec);
    assertThat(readByKafka(stored)).containsExactly(records);
  }

  @ParameterizedTest
  @EnumSource(Codec.class)
  void recordsThatAreCutShortAreRefusedWhereverTheyEnd(Codec codec) {
    ByteBuffer whole =
        Batches.of(codec, record(NOW_MS, "key", "value"), record(NOW_MS, "k", null)).bytes();
    for (int size = RecordBatch.HEADER_BYTES; size < whole.limit(); size++) {
      RecordBatch cut = new RecordBatch(whole.slice(0, size));
      cut.setRecords(codec, 2);
      cut.updateChecksum();

      assertThat(refusal(cut).fault()).as("cut at %d", size).isEqualTo(Fault.MALFORMED);
    }
  }

  @ParameterizedTest
  @EnumSource(value = Codec.class, names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void decompressionStopsAtItsLimit(Codec codec) {
    RecordBatch batch = Batches.of(codec, record(NOW_MS, "key", "0".repeat(2 << 20)));

    assertThat(refusal(batch).fault()).isEqualTo(Fault.TOO_LARGE_DECOMPRESSED);
  }

  @Test
  void aChangedByteFailsTheChecksum() {
    RecordBatch batch = Batches.of(NOW_MS, "key", "value");
    batch.bytes().put(batch.sizeBytes() - 2, (byte) '!');

    assertThat(refusal(batch).fault()).isEqualTo(Fault.CORRUPT);
  }

  @Test
  void aBatchOverTheTopicsLimitIsRefused() {
    assertThat(refusal(Batches.of(NOW_MS, "key", "v".repeat(1 << 20))).fault())
        .isEqualTo(Fault.TOO_LARGE);
  }

  @Test
  void aWrongOffsetDeltaIsRefusedEvenWithoutCompression() {
    RecordBatch batch = Batches.of(NOW_MS, "key", "value");
    batch.bytes().put(RecordBatch.HEADER_BYTES + 3, (byte) 2);
    batch.updateChecksum();

    assertThat(refusal(batch).message()).contains("The offset delta is 1 instead of 0");
  }

  @Test
  void recordsWithoutAKeyOrFromTheFutureAreNamed() {
    var invalid =
        refusal(
            Batches.of(
                Codec.ZSTD,
                record(NOW_MS, "a", "1"),
                record(NOW_MS, null, "2"),
                record(NOW_MS + 1001, "c", "3")));

    assertThat(invalid.fault()).isEqualTo(Fault.TIMESTAMP_OUT_OF_RANGE);
    assertThat(invalid.records()).extracting(Validation.RecordFault::index).containsExactly(1, 2);
  }

  @Test
  void anUnsetMaxTimestampIsMended() {
    RecordBatch batch =
        Batches.of(Codec.NONE, record(7, "a", "1"), record(9, "b", "2"), record(8, "c", "3"));
    batch.setMaxTimestamp(RecordBatch.NO_TIMESTAMP, false);
    batch.updateChecksum();

    RecordBatch stored = accepted(batch.bytes(), RULES);

    assertThat(stored.maxTimestamp()).isEqualTo(9);
    assertThat(readByKafka(stored)).hasSize(3);
  }

  @Test
  void theBrokersTimeReplacesTheProducersIfTheTopicSaysSo() {
    RecordBatch stored = accepted(Batches.of(5, "key", "value").bytes(), rules(null, true));

    assertThat(readByKafka(stored)).containsExactly(record(NOW_MS, "key", "value"));
  }

  /** Of sizes on both sides of every codec's block, some of them incompressible. */
  private static SimpleRecord[] variedRecords() {
    Random random = new Random(1);
    SimpleRecord[] records = new SimpleRecord[19];
    for (int i = 0; i < records.length; i++) {
      byte[] value = new byte[(1 << i) - 1];
      if (i % 2 == 0) {
        random.nextBytes(value);
      }
      Header[] headers = {new RecordHeader("name" + i, i % 3 == 0 ? null : new byte[i])};
      records[i] =
          new SimpleRecord(
              NOW_MS - random.nextInt(1000), new byte[i], i == 5 ? null : value, headers);
    }
    return records;
  }

  private static List<SimpleRecord> readByKafka(RecordBatch batch) {
    List<SimpleRecord> records = new ArrayList<>();
    for (var each : MemoryRecords.readableRecords(batch.bytes()).batches()) {
      each.ensureValid();
      each.forEach(record -> records.add(new SimpleRecord(record)));
    }
    return records;
  }

  private static BatchRules rules(Compression compression, boolean logAppendTime) {
    return new BatchRules(
        1 << 20, Integer.MAX_VALUE, compression, logAppendTime, Long.MAX_VALUE, 1000, true);
  }

  private RecordBatch accepted(ByteBuffer sent, BatchRules rules) {
    return validate(sent, rules, Validation.Valid.class).batch();
  }

  private Validation.Invalid refusal(RecordBatch sent) {
    return validate(sent.bytes(), RULES, Validation.Invalid.class);
  }

  private <T> T validate(ByteBuffer sent, BatchRules rules, Class<T> expected) {
    Validation verdict = new BatchValidator(decompressors).validate(sent, rules, 1 << 20, NOW_MS);
    assertThat(verdict).isInstanceOf(expected);
    return expected.cast(verdict);
  }
}
