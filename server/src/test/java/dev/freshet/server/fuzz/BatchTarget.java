package dev.freshet.server.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.batch.BatchRules;
import dev.freshet.storage.batch.BatchValidator;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.batch.Validation;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;

/**
 * Fuzzes the validation of produced batches. It must never throw, and whatever it accepts, a stock
 * Java consumer must be able to read.
 */
public final class BatchTarget {
  private static final int LIMIT_BYTES = 1 << 20;
  private static final int LENGTH_AT = 8;
  private static final int CHECKSUM_AT = 17;
  private static final BatchValidator VALIDATOR = new BatchValidator(new Decompressors());
  private static final BatchRules RULES =
      new BatchRules(LIMIT_BYTES, LIMIT_BYTES, null, false, Long.MAX_VALUE, Long.MAX_VALUE, false);

  private BatchTarget() {}

  static List<byte[]> seeds() {
    byte[] text = "text".getBytes(UTF_8);
    Header[] headers = {new RecordHeader("name", text), new RecordHeader("", null)};
    SimpleRecord[] records = {
      new SimpleRecord(5, text, text, headers), new SimpleRecord(3, (byte[]) null, null)
    };
    return Stream.of(CompressionType.values())
        .map(
            codec ->
                Utils.toArray(
                    MemoryRecords.withRecords(Compression.of(codec).build(), records).buffer()))
        .toList();
  }

  public static void fuzzerTestOneInput(byte[] input) {
    var bytes = ByteBuffer.allocateDirect(input.length).put(input).flip();
    if (input.length >= RecordBatch.HEADER_BYTES) { // Or next to no input would get past these two.
      var checksum = new CRC32C();
      checksum.update(input, RecordBatch.CHECKSUM_START, input.length - RecordBatch.CHECKSUM_START);
      bytes
          .putInt(LENGTH_AT, input.length - LENGTH_AT - Integer.BYTES)
          .putInt(CHECKSUM_AT, (int) checksum.getValue());
    }
    if (VALIDATOR.validate(bytes, RULES, LIMIT_BYTES, 0) instanceof Validation.Valid valid) {
      var stored = MemoryRecords.readableRecords(valid.batch().bytes()).firstBatch();
      stored.ensureValid();
      var offsets = new ArrayList<Long>();
      stored.forEach(record -> offsets.add(record.offset()));
      assertThat(offsets)
          .isEqualTo(LongStream.rangeClosed(0, stored.lastOffset()).boxed().toList());
    }
  }
}
