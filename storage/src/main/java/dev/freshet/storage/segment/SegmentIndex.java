package dev.freshet.storage.segment;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.disk.SharedFile;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;

/**
 * A segment's offset index and time index, and the rule by which they gain entries. One writer at a
 * time changes it, and any thread reads. The indexes are only ever hints about the segment file,
 * from which they can be rebuilt.
 */
final class SegmentIndex {
  private final long baseOffset;

  /** From the last offset of a batch, relative to the base, to the position of its start. */
  private final SparseIndex offsets;

  /** From the largest timestamp so far to the relative last offset of the batch that holds it. */
  private final SparseIndex times;

  private volatile long maxTimestamp = RecordBatch.NO_TIMESTAMP;
  private int offsetOfMaxTimestamp;
  private long indexedTimestamp = RecordBatch.NO_TIMESTAMP;
  private int indexedPosition;

  SegmentIndex(long baseOffset, SharedFile offsetFile, SharedFile timeFile) {
    this.baseOffset = baseOffset;
    offsets = new SparseIndex(offsetFile, Integer.BYTES);
    times = new SparseIndex(timeFile, Long.BYTES);
  }

  List<SharedFile> files() {
    return List.of(offsets.file(), times.file());
  }

  long maxTimestamp() {
    return maxTimestamp;
  }

  /** Takes note of the next batch of the segment. */
  void add(RecordBatch batch, int position, int intervalBytes) {
    int lastOffset = (int) (batch.lastOffset() - baseOffset);
    if (batch.maxTimestamp() > maxTimestamp) {
      maxTimestamp = batch.maxTimestamp();
      offsetOfMaxTimestamp = lastOffset;
    }
    if (position - indexedPosition > intervalBytes) {
      offsets.add(lastOffset, position);
      indexedPosition = position;
      indexMaxTimestamp();
    }
  }

  /** Puts the largest timestamp so far into the time index, from which a restart takes it. */
  void indexMaxTimestamp() {
    if (maxTimestamp > indexedTimestamp) {
      times.add(maxTimestamp, offsetOfMaxTimestamp);
      indexedTimestamp = maxTimestamp;
    }
  }

  boolean isDueForWrite() {
    return offsets.isDueForWrite();
  }

  /** Whether one more batch, and the closing time entry, could take a file past a size. */
  boolean isFull(int maxBytes) {
    return offsets.sizeBytesWith(1) > maxBytes || times.sizeBytesWith(2) > maxBytes;
  }

  void write() throws IOException {
    times.write();
    offsets.write();
  }

  void sync() throws IOException {
    times.sync();
    offsets.sync();
  }

  /** Frees the memory that served the tail. Everything must be written. */
  void shrink() {
    times.keepInMemory(1);
    offsets.keepInMemory(1);
  }

  /** The position from which to walk to an offset, if memory knows it; otherwise -1. */
  int recentPosition(long offset) {
    SparseIndex.Entry entry = offsets.heldFloor(offset - baseOffset);
    return entry == null ? -1 : entry.value();
  }

  /** The entry from which to walk to an offset. */
  SparseIndex.Entry entryFor(long offset) throws IOException {
    return offsets.floor(offset - baseOffset);
  }

  long offsetAbove(int position) throws IOException {
    SparseIndex.Entry entry = offsets.firstWithValueFrom(position);
    return entry == null ? -1 : baseOffset + entry.key();
  }

  /** An offset before whose batch every timestamp is below the given one. */
  long offsetBefore(long timestamp) throws IOException {
    return baseOffset + times.floor(timestamp).value();
  }

  /**
   * Takes over the entries below an offset, up to which the segment and both files were synced.
   * Files that are missing or disagree with the segment are emptied.
   *
   * @param sealed whether the offset lies beyond the segment, so that every entry must be sound
   * @return the position from which batches must be {@link #add}ed again
   */
  int load(SharedFile log, int logBytes, long syncedOffset, boolean sealed) throws IOException {
    long limit = syncedOffset - baseOffset;
    if (offsets.file().exists() && times.file().exists()) {
      boolean whole =
          offsets.load(
              entry -> entry.key() < limit && entry.value() > 0 && entry.value() < logBytes);
      whole &= times.load(entry -> entry.value() < limit);
      if ((whole || !sealed) && agreesWith(log, logBytes)) {
        return resume();
      }
    }
    // The offset index vouches for the time index, so it goes first here and last in finishLoad.
    offsets.clear();
    times.clear();
    return resume();
  }

  /** Stores what was added for batches that are already synced. */
  void finishLoad() throws IOException {
    indexMaxTimestamp();
    times.writeAtomically();
    offsets.writeAtomically();
    shrink();
  }

  private int resume() {
    indexedPosition = offsets.last().value();
    indexedTimestamp = times.last().key();
    maxTimestamp = indexedTimestamp;
    offsetOfMaxTimestamp = times.last().value();
    return indexedPosition;
  }

  private boolean agreesWith(SharedFile log, int logBytes) throws IOException {
    SparseIndex.Entry lastOffset = offsets.last();
    SparseIndex.Entry lastTime = times.last();
    long knownTimestamp = lastTime.key();
    return (lastOffset.isStart()
            || hasBatch(
                log, logBytes, lastOffset.key(), batch -> batch.maxTimestamp() <= knownTimestamp))
        && (lastTime.isStart()
            || hasBatch(
                log, logBytes, lastTime.value(), batch -> batch.maxTimestamp() == knownTimestamp));
  }

  /** Whether the offset index leads to a batch that ends at a relative offset and passes a test. */
  private boolean hasBatch(
      SharedFile log, int logBytes, long lastOffset, Predicate<RecordBatch> test)
      throws IOException {
    SparseIndex.Entry entry = offsets.floor(lastOffset);
    try (BatchCursor cursor = new BatchCursor(log, Math.max(0, entry.value()), logBytes)) {
      boolean indexed = entry.key() == lastOffset;
      RecordBatch batch = indexed ? cursor.next() : cursor.seek(baseOffset + lastOffset);
      return batch != null && batch.lastOffset() == baseOffset + lastOffset && test.test(batch);
    } catch (DamagedLogException e) {
      return false;
    }
  }
}
