package dev.freshet.storage.batch;

import dev.freshet.storage.batch.Validation.Fault;
import dev.freshet.storage.batch.Validation.Invalid;
import dev.freshet.storage.batch.Validation.RecordFault;
import dev.freshet.storage.batch.Validation.Valid;
import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.codec.Compression;
import dev.freshet.storage.codec.SizeLimitException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks a producer's batch in one pass, with no lock and no allocation per record. */
public final class BatchValidator {
  private static final int MAX_RECORD_FAULTS = 1000;

  private final Decompressors decompressors;

  public BatchValidator(Decompressors decompressors) {
    this.decompressors = decompressors;
  }

  /**
   * Validates what a Produce request carries for one partition. A valid batch has its timestamps
   * mended in place, and is copied only if the rules name another codec; a refused one is
   * untouched.
   */
  public Validation validate(
      ByteBuffer bytes, BatchRules rules, long maxDecompressedBytes, long nowMs) {
    Invalid refusal = checkFrame(bytes, rules);
    if (refusal != null) {
      return refusal;
    }
    RecordBatch batch = new RecordBatch(bytes);
    String fault = headerFault(batch);
    if (fault != null) {
      return new Invalid(Fault.MALFORMED, fault);
    }
    long limitBytes = batch.codec() == Codec.NONE ? Long.MAX_VALUE : maxDecompressedBytes;
    try (RecordReader records = decompressors.open(batch, limitBytes)) {
      return checkRecords(batch, records, rules, nowMs);
    } catch (SizeLimitException e) {
      return new Invalid(Fault.TOO_LARGE_DECOMPRESSED, String.valueOf(e.getMessage()));
    } catch (IOException e) {
      return new Invalid(Fault.MALFORMED, String.valueOf(e.getMessage()));
    }
  }

  private static @Nullable Invalid checkFrame(ByteBuffer bytes, BatchRules rules) {
    int sentBytes = bytes.remaining();
    if (sentBytes > RecordBatch.MAGIC) {
      byte magic = bytes.get(bytes.position() + RecordBatch.MAGIC);
      if (magic != RecordBatch.CURRENT_MAGIC) {
        Fault fault = magic == 0 || magic == 1 ? Fault.MALFORMED : Fault.CORRUPT;
        return new Invalid(
            fault, "The batch is of format " + magic + "; only format 2 is accepted");
      }
    }
    if (sentBytes < RecordBatch.HEADER_BYTES) {
      return new Invalid(Fault.MALFORMED, "The request holds no whole batch for the partition");
    }
    RecordBatch batch = new RecordBatch(bytes);
    if (batch.sizeBytes() < RecordBatch.HEADER_BYTES) {
      return new Invalid(Fault.CORRUPT, "The batch states a size smaller than its header");
    }
    if (batch.sizeBytes() != sentBytes) {
      return new Invalid(
          Fault.MALFORMED, "The request must hold exactly one whole batch for the partition");
    }
    if (sentBytes > rules.maxBatchBytes()) {
      return new Invalid(
          Fault.TOO_LARGE,
          "The batch has "
              + sentBytes
              + " bytes; the topic's max.message.bytes is "
              + rules.maxBatchBytes());
    }
    return batch.hasValidChecksum()
        ? null
        : new Invalid(Fault.CORRUPT, "The batch fails its checksum");
  }

  private static @Nullable String headerFault(RecordBatch batch) {
    if (batch.baseOffset() != 0) {
      return "The base offset of a produced batch must be 0";
    }
    if (batch.recordCount() <= 0 || batch.recordCount() - 1 != batch.lastOffsetDelta()) {
      return "The batch states "
          + batch.recordCount()
          + " records and a last offset delta of "
          + batch.lastOffsetDelta();
    }
    if (batch.isControl() || batch.hasDeleteHorizon()) {
      return "Only a broker may write a control batch or a delete horizon";
    }
    if (batch.isTransactional() && !batch.hasProducer()) {
      return "A transactional batch needs a producer id";
    }
    if (batch.hasProducer() && (batch.baseSequence() < 0 || batch.producerEpoch() < 0)) {
      return "A batch with a producer id needs an epoch and a sequence number";
    }
    return null;
  }

  private Validation checkRecords(
      RecordBatch batch, RecordReader records, BatchRules rules, long nowMs) throws IOException {
    long earliest = rules.logAppendTime() ? Long.MIN_VALUE : earliestTimestamp(rules, nowMs);
    long latest = rules.logAppendTime() ? Long.MAX_VALUE : latestTimestamp(rules, nowMs);
    int maxRecordBytes =
        batch.codec() == Codec.NONE ? Integer.MAX_VALUE : rules.maxCompressedRecordBytes();
    long maxTimestamp = RecordBatch.NO_TIMESTAMP;
    List<RecordFault> faults = new ArrayList<>(0);
    Fault kind = Fault.MALFORMED;
    for (int index = 0; records.skim() && faults.size() < MAX_RECORD_FAULTS; index++) {
      long timestamp = records.createTime();
      maxTimestamp = Math.max(maxTimestamp, timestamp);
      if (records.offsetDelta() != index) {
        faults.add(
            new RecordFault(
                index, "The offset delta is " + records.offsetDelta() + " instead of " + index));
      } else if (records.recordBytes() > maxRecordBytes) {
        faults.add(
            new RecordFault(
                index,
                "The record has "
                    + records.recordBytes()
                    + " bytes; the topic's max.decompressed.message.bytes is "
                    + maxRecordBytes));
      } else if (rules.keyRequired() && !records.hasKey()) {
        faults.add(new RecordFault(index, "A compacted topic cannot take a record without a key"));
      } else if ((timestamp < earliest || timestamp > latest)
          && timestamp != RecordBatch.NO_TIMESTAMP) {
        kind = Fault.TIMESTAMP_OUT_OF_RANGE;
        faults.add(
            new RecordFault(
                index,
                "Timestamp "
                    + timestamp
                    + " is out of the topic's range, "
                    + earliest
                    + " to "
                    + latest));
      }
    }
    if (!faults.isEmpty()) {
      RecordFault first = faults.get(0);
      return new Invalid(
          kind, "Record " + first.index() + " of the batch is refused: " + first.message(), faults);
    }
    RecordBatch stored = inStoredCodec(batch, rules);
    if (stored == null) {
      return new Invalid(
          Fault.TOO_LARGE,
          "In the topic's compression.type the batch exceeds its max.message.bytes, "
              + rules.maxBatchBytes());
    }
    stamp(stored, rules.logAppendTime() ? nowMs : maxTimestamp, rules.logAppendTime());
    return new Valid(stored, records.decompressedBytes());
  }

  private static long earliestTimestamp(BatchRules rules, long nowMs) {
    long beforeMs = rules.timestampBeforeMaxMs();
    return beforeMs == Long.MAX_VALUE ? Long.MIN_VALUE : nowMs - beforeMs;
  }

  private static long latestTimestamp(BatchRules rules, long nowMs) {
    return nowMs + Math.min(rules.timestampAfterMaxMs(), Long.MAX_VALUE - nowMs);
  }

  /** The batch in the codec of its topic; null if that makes it too large. */
  private @Nullable RecordBatch inStoredCodec(RecordBatch batch, BatchRules rules)
      throws IOException {
    Compression target = rules.compression();
    if (target == null || target.codec() == batch.codec()) {
      return batch;
    }
    BatchBytes copy = new BatchBytes(batch, rules.maxBatchBytes());
    try (RecordReader records = decompressors.open(batch);
        OutputStream out = target.compressInto(copy)) {
      records.transferTo(out);
    }
    if (copy.overflowed()) {
      return null;
    }
    RecordBatch converted = copy.asBatch(target.codec(), batch.recordCount());
    converted.updateChecksum();
    return converted;
  }

  /** Some producers leave the max timestamp unset, and indexes and retention depend on it. */
  private static void stamp(RecordBatch batch, long maxTimestamp, boolean logAppendTime) {
    if (batch.maxTimestamp() != maxTimestamp || batch.hasLogAppendTime() != logAppendTime) {
      batch.setMaxTimestamp(maxTimestamp, logAppendTime);
      batch.updateChecksum();
    }
  }
}
