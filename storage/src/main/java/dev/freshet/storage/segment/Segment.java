package dev.freshet.storage.segment;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.disk.SharedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One file of batches, with its indexes. One writer at a time changes it, under its log's lock.
 * Readers take no lock: bytes below {@link #sizeBytes} never change.
 */
public final class Segment {
  /** Reads this close to the end of the active segment are taken to be in the page cache. */
  private static final int RECENT_BYTES = 8 * 1024 * 1024;

  private static final int DEFAULT_INDEX_INTERVAL_BYTES = 4096;

  private final long baseOffset;
  private final SharedFile log;
  private final SegmentIndex index;
  private final AbortIndex aborts;
  private volatile int sizeBytes;

  /**
   * For a sealed segment whose files have not been looked at: the next one's base; otherwise -1.
   */
  private volatile long unloadedUpTo = -1;

  /**
   * Names a segment's files and touches none.
   *
   * @param suffix added to each name, for a segment that is not yet part of its log
   */
  public Segment(OpenFiles files, Path directory, long baseOffset, String suffix) {
    Function<SegmentFile, SharedFile> named =
        kind -> {
          Path path = kind.in(directory, baseOffset);
          return files.file(path.resolveSibling(path.getFileName() + suffix));
        };
    this.baseOffset = baseOffset;
    log = named.apply(SegmentFile.LOG);
    index =
        new SegmentIndex(
            baseOffset, named.apply(SegmentFile.OFFSET_INDEX), named.apply(SegmentFile.TIME_INDEX));
    aborts = new AbortIndex(files.disk(), named.apply(SegmentFile.ABORT_INDEX));
  }

  /** Makes the files, empty. The log file comes last, since its name makes the segment exist. */
  public void create() throws IOException {
    for (SharedFile file : index.files()) {
      file.touch();
    }
    log.create().close();
  }

  /** Takes over a sealed, synced segment, whose files are looked at when it is first used. */
  public void adoptSealed(long nextBaseOffset) {
    unloadedUpTo = nextBaseOffset;
  }

  /**
   * Takes over the batches below an offset, which were synced with their indexes, reading little
   * more than the last index entries.
   *
   * @return the offset after the last of those batches; they end at {@link #sizeBytes}
   */
  public long adoptBelow(long syncedOffset, int indexIntervalBytes) throws IOException {
    return load(syncedOffset, indexIntervalBytes, false);
  }

  private long load(long syncedOffset, int indexIntervalBytes, boolean sealed) throws IOException {
    int fileBytes = fileBytes();
    long nextOffset = baseOffset;
    int end = index.load(log, fileBytes, syncedOffset, sealed);
    try (BatchCursor cursor = new BatchCursor(log, end, fileBytes)) {
      RecordBatch header;
      // Past its last offset even a sealed file may hold remains of a write that failed.
      while (nextOffset < syncedOffset && (header = cursor.next()) != null) {
        if (header.baseOffset() < nextOffset || header.lastOffset() >= syncedOffset) {
          throw cursor.damaged("a batch has offsets that do not belong there");
        }
        index.add(header, end, indexIntervalBytes);
        nextOffset = header.lastOffset() + 1;
        end += header.sizeBytes();
      }
    }
    if (sealed && nextOffset < syncedOffset) {
      // Compaction keeps a segment's last batch, if only its header, so that this shows a loss.
      throw new DamagedLogException(
          log.path(), end, "offsets " + nextOffset + " to " + (syncedOffset - 1) + " are missing");
    }
    index.finishLoad();
    sizeBytes = end;
    return nextOffset;
  }

  /** Looks at the files of a sealed segment now, and rebuilds its indexes if they are not sound. */
  public void ensureLoaded() throws IOException {
    if (unloadedUpTo >= 0) {
      synchronized (this) {
        if (unloadedUpTo >= 0) {
          load(unloadedUpTo, DEFAULT_INDEX_INTERVAL_BYTES, true);
          unloadedUpTo = -1;
        }
      }
    }
  }

  public long baseOffset() {
    return baseOffset;
  }

  public SharedFile logFile() {
    return log;
  }

  public AbortIndex aborts() {
    return aborts;
  }

  /** The offset index and the time index. */
  public List<SharedFile> indexFiles() {
    return index.files();
  }

  /** The size of the segment's batches, which may take I/O to learn. */
  public int sizeBytes() throws IOException {
    ensureLoaded();
    return sizeBytes;
  }

  /** The size of a segment that was active in this process. */
  public int writtenBytes() {
    return sizeBytes;
  }

  /** The size of the file, with whatever follows the batches that were taken over. */
  public int fileBytes() throws IOException {
    try (SharedFile.Lease lease = log.lease()) {
      long fileBytes = lease.file().size();
      if (fileBytes > Integer.MAX_VALUE) {
        throw new DamagedLogException(log.path(), Integer.MAX_VALUE, "no segment is so long");
      }
      return (int) fileBytes;
    }
  }

  /** The largest timestamp of any record, or -1. */
  public long maxTimestamp() throws IOException {
    ensureLoaded();
    return index.maxTimestamp();
  }

  /** Whether a batch fits within the limits of size, index size and 32-bit relative offsets. */
  public boolean hasRoomFor(RecordBatch batch, int maxBytes, int maxIndexBytes) {
    return batch.sizeBytes() <= maxBytes - sizeBytes
        && batch.lastOffset() - baseOffset <= Integer.MAX_VALUE
        && !index.isFull(maxIndexBytes);
  }

  /** Whether {@link #writeIndexes} should come before the next append. */
  public boolean areIndexesDue() {
    return index.isDueForWrite();
  }

  /** Writes a batch at the end. After a failure the caller must {@link #cutTail}. */
  public void append(SharedFile.Lease lease, RecordBatch batch, int indexIntervalBytes)
      throws IOException {
    lease.file().write(batch.bytes(), sizeBytes);
    adoptNext(batch, indexIntervalBytes);
  }

  /** Takes over a batch that is in the file, right after those that the segment knows. */
  public void adoptNext(RecordBatch batch, int indexIntervalBytes) {
    int position = sizeBytes;
    sizeBytes = position + batch.sizeBytes();
    index.add(batch, position, indexIntervalBytes);
  }

  /** Removes from the file whatever follows the batches that the segment knows. */
  public void cutTail() throws IOException {
    try (SharedFile.Lease lease = log.lease()) {
      lease.file().truncate(sizeBytes);
    }
  }

  public void writeIndexes() throws IOException {
    index.write();
  }

  /** Writes the indexes so that, once synced, they vouch for every batch so far. */
  public void completeIndexes() throws IOException {
    index.indexMaxTimestamp();
    index.write();
    aborts.write();
  }

  /** Frees what only an active segment needs. Follows {@link #completeIndexes}. */
  public void seal() {
    index.shrink();
  }

  public void syncIndexes() throws IOException {
    index.sync();
    aborts.sync();
  }

  public void syncLog() throws IOException {
    try (SharedFile.Lease lease = log.lease()) {
      lease.file().sync();
    }
  }

  /** Whether a read from an offset of the active segment needs only the page cache. */
  public boolean isRecent(long offset) {
    int position = offset < baseOffset ? -1 : index.recentPosition(offset);
    return position >= 0 && sizeBytes - position <= RECENT_BYTES && log.isOpen();
  }

  /** A cursor that stands a little before the batch that holds an offset. */
  public BatchCursor cursorNear(long offset, int endPosition) throws IOException {
    ensureLoaded();
    SparseIndex.Entry entry = index.entryFor(offset);
    if (entry.isStart()) {
      return new BatchCursor(log, 0, endPosition);
    }
    BatchCursor cursor = new BatchCursor(log, entry.value(), endPosition);
    try {
      // Only the last entries were checked on loading, and a wrong one must not skip records.
      if (entry.value() < 0
          || entry.value() >= sizeBytes
          || !cursor.startsWithBatchEndingAt(baseOffset + entry.key())) {
        cursor.rewind();
      }
      return cursor;
    } catch (IOException | RuntimeException e) {
      cursor.close();
      throw e;
    }
  }

  /** An offset above every batch that starts before a position; -1 if the index knows none. */
  public long offsetAbove(int position) throws IOException {
    return index.offsetAbove(position);
  }

  /** An offset before whose batch no record has a timestamp of at least the given one. */
  public long offsetBefore(long timestamp) throws IOException {
    ensureLoaded();
    return index.offsetBefore(timestamp);
  }

  /**
   * The bytes from the first batch that ends at or after an offset; null if there is no such batch.
   *
   * @param hasLaterSegments passed on to the slice
   */
  public @Nullable LogSlice read(
      long offset, int endPosition, ReadLimit limit, boolean hasLaterSegments) throws IOException {
    BatchCursor cursor = cursorNear(offset, endPosition);
    LogSlice slice = null;
    try {
      RecordBatch first = cursor.seek(offset);
      if (first != null) {
        slice =
            cursor.toSlice(
                limit.apply(first.sizeBytes(), endPosition - cursor.position()), hasLaterSegments);
      }
      return slice;
    } finally {
      if (slice == null) {
        cursor.close();
      }
    }
  }

  /** Closes the files once their readers are done, and lets no new reader open them. */
  public void retire() {
    log.retire();
    aborts.file().retire();
    index.files().forEach(SharedFile::retire);
  }

  public void delete() throws IOException {
    retire();
    log.delete();
    aborts.file().delete();
    for (SharedFile file : index.files()) {
      file.delete();
    }
  }
}
