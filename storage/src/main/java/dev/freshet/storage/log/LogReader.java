package dev.freshet.storage.log;

import static java.util.Objects.requireNonNull;

import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.batch.RecordReader;
import dev.freshet.storage.disk.RetiredFileException;
import dev.freshet.storage.segment.AbortedTransaction;
import dev.freshet.storage.segment.BatchCursor;
import dev.freshet.storage.segment.DamagedLogException;
import dev.freshet.storage.segment.LogSlice;
import dev.freshet.storage.segment.ReadLimit;
import dev.freshet.storage.segment.Segment;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a log without locks. When cleanup takes a segment from under a read, the read starts over
 * on what replaced it. Damage that a read meets takes the log offline.
 */
public final class LogReader {
  private final Log log;
  private final Decompressors decompressors;

  /** A record's offset and timestamp, and the leader epoch of its batch. */
  public record Found(long offset, long timestamp, int leaderEpoch) {}

  /** Sees the batches of a walk. */
  public interface Visitor {
    /**
     * Looks at a batch, whose records {@link BatchCursor#batch} loads.
     *
     * @return whether to go on
     */
    boolean visit(RecordBatch header, BatchCursor cursor) throws IOException;
  }

  public LogReader(Log log, Decompressors decompressors) {
    this.log = log;
    this.decompressors = decompressors;
  }

  /** Whether {@link #slice} from an offset needs only the page cache. Does no I/O. */
  public boolean isRecent(long offset) {
    Segment active = log.end().segment();
    return active == null || active.isRecent(offset);
  }

  /**
   * The bytes from the batch that holds an offset, or from the next if compaction removed it,
   * within one segment; null if none lie below the bound. Retention may pass the offset meanwhile,
   * so the caller compares it with the start offset afterwards.
   */
  public @Nullable LogSlice slice(long offset, LogEnd bound, ReadLimit limit) throws IOException {
    return slice(offset, bound, limit, null);
  }

  /** As above; given a list, it adds the aborted transactions that overlap the slice. */
  public @Nullable LogSlice slice(
      long offset, LogEnd bound, ReadLimit limit, @Nullable List<AbortedTransaction> aborted)
      throws IOException {
    return offset >= bound.offset() ? null : attempt(() -> trySlice(offset, bound, limit, aborted));
  }

  private @Nullable LogSlice trySlice(
      long offset, LogEnd bound, ReadLimit limit, @Nullable List<AbortedTransaction> aborted)
      throws IOException {
    // Records and aborts come from one list of segments, since compaction changes both.
    Segments segments = log.segments();
    for (Segment segment : segments.from(offset)) {
      if (segment.baseOffset() >= bound.offset()) {
        break;
      }
      boolean bounded = segment == bound.segment();
      LogSlice slice =
          segment.read(offset, bounded ? bound.position() : segment.sizeBytes(), limit, !bounded);
      if (slice != null) {
        if (aborted != null && slice.sizeBytes() > 0 && segments.hasAbortsFrom(offset)) {
          long segmentEnd =
              bounded || segment == segments.active() ? bound.offset() : segments.endOf(segment);
          aborted.addAll(abortedIn(slice, offset, segments, segment, segmentEnd));
        }
        return slice;
      }
    }
    return null;
  }

  /** Those that overlap a slice, and perhaps a few beyond. On failure it closes the slice. */
  private static List<AbortedTransaction> abortedIn(
      LogSlice slice, long offset, Segments segments, Segment segment, long segmentEnd)
      throws IOException {
    try {
      long indexed = segment.offsetAbove(slice.position() + slice.sizeBytes());
      return segments.abortedIn(offset, indexed < 0 ? segmentEnd : Math.min(indexed, segmentEnd));
    } catch (IOException e) {
      slice.close();
      throw e;
    }
  }

  /** An offset that is not above the end, as a bound for reads. It costs what a slice does. */
  public LogEnd locate(long offset) throws IOException {
    LogEnd end = log.end();
    return requireNonNull(attempt(() -> log.segments().locate(offset, end)));
  }

  /** Visits, once each, the batches that hold offsets from one up to but not including another. */
  public void walk(long fromOffset, long endOffset, Visitor visitor) throws IOException {
    AtomicLong next = new AtomicLong(fromOffset);
    Visitor noting =
        (header, cursor) -> {
          next.set(header.lastOffset() + 1);
          return visitor.visit(header, cursor);
        };
    attempt(
        () -> {
          for (Segment segment : log.segments().from(next.get())) {
            if (!walk(segment, next.get(), endOffset, noting)) {
              break;
            }
          }
          return null;
        });
  }

  private static boolean walk(Segment segment, long fromOffset, long endOffset, Visitor visitor)
      throws IOException {
    if (Math.max(fromOffset, segment.baseOffset()) >= endOffset) {
      return false;
    }
    try (BatchCursor cursor = segment.cursorNear(fromOffset, segment.sizeBytes())) {
      for (RecordBatch header = cursor.seek(fromOffset); header != null; header = cursor.next()) {
        if (header.baseOffset() >= endOffset || !visitor.visit(header, cursor)) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Hands over every record, with its batch, from the start offset up to but not including another.
   */
  public void forEachRecord(long endOffset, BiConsumer<RecordBatch, LogRecord> action)
      throws IOException {
    long startOffset = log.startOffset();
    walk(
        startOffset,
        endOffset,
        (header, cursor) -> {
          RecordBatch batch = cursor.batch();
          try (RecordReader records = decompressors.open(batch)) {
            for (LogRecord record = records.read(); record != null; record = records.read()) {
              if (record.offset() >= startOffset) {
                action.accept(batch, record);
              }
            }
          }
          return true;
        });
  }

  /** The record with the lowest offset whose timestamp is at least the given one. */
  public @Nullable Found firstAtOrAfter(long timestamp) throws IOException {
    return attempt(
        () -> {
          for (Segment segment : log.segments().from(log.startOffset())) {
            Found found =
                segment.maxTimestamp() < timestamp ? null : search(segment, timestamp, false);
            if (found != null) {
              return found;
            }
          }
          return null;
        });
  }

  /** The record with the largest timestamp, the earliest of them on a tie. */
  public @Nullable Found withMaxTimestamp() throws IOException {
    return attempt(
        () -> {
          long startOffset = log.startOffset();
          Found inFirst = null;
          long largest = RecordBatch.NO_TIMESTAMP;
          Segment holder = null;
          for (Segment segment : log.segments().from(startOffset)) {
            if (segment.baseOffset() < startOffset) {
              // The record with this segment's largest timestamp may be among the deleted ones.
              inFirst = search(segment, segment.maxTimestamp(), false);
              inFirst = inFirst != null ? inFirst : search(segment, 0, true);
              largest = inFirst == null ? largest : inFirst.timestamp();
            } else if (segment.maxTimestamp() > largest) {
              largest = segment.maxTimestamp();
              holder = segment;
            }
          }
          return holder == null ? inFirst : search(holder, largest, false);
        });
  }

  /** The first record of a segment at or after a time or, if asked for, the latest in time. */
  private @Nullable Found search(Segment segment, long timestamp, boolean largest)
      throws IOException {
    long startOffset = log.startOffset();
    long fromOffset = Math.max(startOffset, segment.offsetBefore(timestamp));
    Found found = null;
    try (BatchCursor cursor = segment.cursorNear(fromOffset, segment.sizeBytes())) {
      for (RecordBatch header = cursor.seek(fromOffset); header != null; header = cursor.next()) {
        if (!improves(header.maxTimestamp(), timestamp, found)) {
          continue;
        }
        RecordBatch batch = cursor.batch();
        try (RecordReader records = decompressors.open(batch)) {
          while (records.skim()) {
            if (records.offset() >= startOffset
                && improves(records.timestamp(), timestamp, found)) {
              found = new Found(records.offset(), records.timestamp(), batch.leaderEpoch());
              if (!largest) {
                return found;
              }
            }
          }
        }
      }
    }
    return found;
  }

  private static boolean improves(long candidate, long atLeast, @Nullable Found best) {
    return best == null ? candidate >= atLeast : candidate > best.timestamp();
  }

  /** The size of all segments. */
  public long sizeBytes() throws IOException {
    return requireNonNull(
        attempt(
            () -> {
              long total = 0;
              for (Segment segment : log.segments().all()) {
                total += segment.sizeBytes();
              }
              return total;
            }));
  }

  private interface Read<T> {
    @Nullable T run() throws IOException;
  }

  private <T> @Nullable T attempt(Read<T> read) throws IOException {
    while (true) {
      Segments before = log.segments();
      log.requireOnline();
      try {
        return read.run();
      } catch (RetiredFileException e) {
        if (log.segments().equals(before)) {
          throw e;
        }
      } catch (DamagedLogException e) {
        log.takeOffline(e);
        throw e;
      } catch (NoSuchFileException e) {
        log.takeOffline(new DamagedLogException(e.getFile() + " is missing"));
        throw e;
      }
    }
  }
}
