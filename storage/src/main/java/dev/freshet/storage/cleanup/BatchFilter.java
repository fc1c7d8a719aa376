package dev.freshet.storage.cleanup;

import static java.util.Objects.requireNonNull;

import dev.freshet.storage.batch.BatchBuilder;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.batch.RecordReader;
import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.segment.AbortIndex;
import dev.freshet.storage.segment.AbortedTransaction;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Decides, for one pass of compaction, what remains of each batch. */
final class BatchFilter {
  private final Log log;
  private final Decompressors decompressors;
  private final KeyMap latest;
  private final TransactionLedger ledger;
  private final long mappedEndOffset;
  private final long nowMs;
  private final long newHorizonMs;
  private final long cleanedEverywhere;
  private long earliestHorizonMs = Long.MAX_VALUE;
  private long firstHeldOffset = Long.MAX_VALUE;

  /**
   * Filters by a map of keys.
   *
   * @param mappedEndOffset records from this offset on are not in the map, and stay as they are
   */
  BatchFilter(
      Log log,
      Decompressors decompressors,
      KeyMap latest,
      TransactionLedger ledger,
      long mappedEndOffset,
      long tombstoneMs,
      long nowMs) {
    this.log = log;
    this.decompressors = decompressors;
    this.latest = latest;
    this.ledger = ledger;
    this.mappedEndOffset = mappedEndOffset;
    this.nowMs = nowMs;
    cleanedEverywhere = log.cleanedEverywhere();
    newHorizonMs = nowMs + Math.min(tombstoneMs, Long.MAX_VALUE - nowMs);
  }

  /** When the first of the tombstones and spent markers that were kept may go. */
  long earliestHorizonMs() {
    return earliestHorizonMs;
  }

  /** The first tombstone or marker whose time is up, and that stayed for another replica's sake. */
  long firstHeldOffset() {
    return firstHeldOffset;
  }

  /**
   * The batch itself, a smaller one, or null if nothing of it is needed.
   *
   * @param endsSegment such a batch stays, even if empty, so that a segment shows where it ends and
   *     a consumer can reach the end of the log
   * @param aborts gains the transaction that a marker aborts, for as long as that has data
   */
  @Nullable RecordBatch filter(RecordBatch batch, boolean endsSegment, AbortIndex aborts)
      throws IOException {
    // A follower finds where its log parts from this one by where each epoch starts.
    boolean stays = endsSegment || (log.config().replicated() && log.epochs().startsWith(batch));
    if (batch.isControl()) {
      return filterMarker(batch, stays, aborts);
    }
    RecordBatch survivors =
        batch.baseOffset() >= mappedEndOffset ? batch : filterData(batch, stays);
    if (survivors != null) {
      ledger.keptData(survivors);
    }
    return survivors;
  }

  /**
   * A marker outlives the last of its data as a tombstone does, for readers who have seen that
   * data.
   */
  private @Nullable RecordBatch filterMarker(RecordBatch batch, boolean stays, AbortIndex aborts)
      throws IOException {
    boolean hasData = ledger.hasData(batch);
    ledger.passed(batch);
    AbortedTransaction aborted = ledger.abortOf(batch);
    if (hasData && aborted != null) {
      aborts.add(aborted);
    }
    if (hasData || batch.baseOffset() >= mappedEndOffset) {
      return batch;
    }
    if (batch.recordCount() == 0 || isSpent(batch)) {
      return stays ? emptied(batch) : null;
    }
    horizonOf(batch);
    return batch.hasDeleteHorizon()
        ? batch
        : rebuild(batch, BitSet.valueOf(new long[] {1}), OptionalLong.of(newHorizonMs));
  }

  /** Whether a batch's tombstones, or its marker, may go. */
  private boolean isSpent(RecordBatch batch) {
    return isPastHorizon(batch) && batch.lastOffset() < cleanedEverywhere;
  }

  private boolean isPastHorizon(RecordBatch batch) {
    return batch.hasDeleteHorizon() && nowMs >= batch.baseTimestamp();
  }

  /** The horizon of a batch whose tombstones or marker stay; it notes when to come back to it. */
  private long horizonOf(RecordBatch batch) {
    long horizonMs = batch.hasDeleteHorizon() ? batch.baseTimestamp() : newHorizonMs;
    if (isPastHorizon(batch)) {
      firstHeldOffset = Math.min(firstHeldOffset, batch.lastOffset());
    } else {
      earliestHorizonMs = Math.min(earliestHorizonMs, horizonMs);
    }
    return horizonMs;
  }

  private static RecordBatch emptied(RecordBatch batch) {
    return BatchBuilder.replacing(batch, Codec.NONE, OptionalLong.empty()).build();
  }

  private @Nullable RecordBatch filterData(RecordBatch batch, boolean stays) throws IOException {
    boolean aborted = ledger.abortOf(batch) != null;
    BitSet kept = new BitSet();
    boolean keepsTombstone = false;
    try (RecordReader records = decompressors.open(batch)) {
      int index = 0;
      for (LogRecord record = records.read(); record != null; record = records.read(), index++) {
        if (!aborted && survives(record, batch)) {
          kept.set(index);
          keepsTombstone |= record.value() == null;
        }
      }
    }
    if (kept.isEmpty()) {
      boolean needed = stays || log.producers().isLatest(batch);
      return needed ? emptied(batch) : null;
    }
    // A tombstone's time starts only when the values that it deletes are gone.
    OptionalLong horizonMs = OptionalLong.empty();
    if (keepsTombstone && batch.lastOffset() < mappedEndOffset) {
      horizonMs = OptionalLong.of(horizonOf(batch));
    }
    if (kept.cardinality() == batch.recordCount()
        && horizonMs.isPresent() == batch.hasDeleteHorizon()) {
      return batch;
    }
    return rebuild(batch, kept, horizonMs);
  }

  private boolean survives(LogRecord record, RecordBatch batch) {
    if (record.offset() >= mappedEndOffset) {
      return true;
    }
    ByteBuffer key = record.key();
    if (key == null || record.offset() < log.startOffset() || record.offset() < latest.get(key)) {
      return false;
    }
    return record.value() != null || !isSpent(batch);
  }

  private RecordBatch rebuild(RecordBatch batch, BitSet kept, OptionalLong horizonMs)
      throws IOException {
    BatchBuilder builder = BatchBuilder.replacing(batch, requireNonNull(batch.codec()), horizonMs);
    try (RecordReader records = decompressors.open(batch)) {
      for (int index = 0; index < kept.length(); index++) {
        if (kept.get(index)) {
          builder.add(requireNonNull(records.read()));
        } else {
          records.skim();
        }
      }
    }
    return builder.build();
  }
}
