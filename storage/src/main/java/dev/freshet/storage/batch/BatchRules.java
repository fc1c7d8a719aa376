package dev.freshet.storage.batch;

import dev.freshet.storage.codec.Compression;
import org.jspecify.annotations.Nullable;

/**
 * What a topic asks of the batches that producers send it.
 *
 * @param maxBatchBytes the limit of a batch as it is sent and as it is stored
 * @param maxCompressedRecordBytes the limit of one record in a compressed batch, once decompressed
 * @param compression the form in which batches are stored; null keeps the producer's
 * @param logAppendTime whether the broker's time replaces the producer's
 * @param keyRequired true for a compacted topic
 */
public record BatchRules(
    int maxBatchBytes,
    int maxCompressedRecordBytes,
    @Nullable Compression compression,
    boolean logAppendTime,
    long timestampBeforeMaxMs,
    long timestampAfterMaxMs,
    boolean keyRequired) {
  /** The rules for a clock that is ahead of the one by which records are stamped. */
  public BatchRules withClockAhead(long aheadMs) {
    if (aheadMs == 0 || timestampBeforeMaxMs > Long.MAX_VALUE - aheadMs) {
      return this;
    }
    return new BatchRules(
        maxBatchBytes,
        maxCompressedRecordBytes,
        compression,
        logAppendTime,
        timestampBeforeMaxMs + aheadMs,
        timestampAfterMaxMs,
        keyRequired);
  }
}
