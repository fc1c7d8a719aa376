package dev.freshet.storage.cleanup;

import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.batch.RecordReader;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogReader;
import dev.freshet.storage.log.Segments;
import dev.freshet.storage.segment.DamagedLogException;
import dev.freshet.storage.segment.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Compacts one log: keeps the latest record of each key in the sealed segments below the last
 * stable offset. A pass maps the keys that are new since the last, then rewrites the log from its
 * start, oldest segments first, so that a value is always gone before its tombstone. One thread
 * uses it at a time.
 */
public final class Compactor {
  private static final long UNKNOWN = Long.MIN_VALUE;

  /** An aborted transaction takes some 200 bytes, so they add a tenth to the memory for keys. */
  private static final int KEY_MAP_BYTES_PER_ABORT = 2000;

  private final Log log;
  private final Decompressors decompressors;
  private final LogReader reader;

  /** When the first tombstone in the clean part may go. After a restart it is found again. */
  private long earliestHorizonMs = UNKNOWN;

  private long firstHeldOffset = Long.MAX_VALUE;

  public Compactor(Log log, Decompressors decompressors) {
    this.log = log;
    this.decompressors = decompressors;
    reader = new LogReader(log, decompressors);
  }

  /**
   * Makes one pass if one is due.
   *
   * @param keyMapBytes the most memory for keys; if it fills, the rest is left to the next pass
   * @return whether it made a pass
   */
  public boolean compactIfDue(CompactionPolicy policy, long keyMapBytes, Pacer pacer, long nowMs)
      throws IOException {
    log.cleanupLock().lock();
    try {
      log.rollIfOlderThan(policy.maxLagMs(), nowMs);
      long dirtyOffset = Math.max(log.marks().cleanedOffset(), log.startOffset());
      long endOffset = cleanableEnd(dirtyOffset, policy, nowMs);
      if (log.segments().below(endOffset).isEmpty()
          || !isDue(dirtyOffset, endOffset, policy, nowMs)) {
        return false;
      }
      log.checkpoint(); // Recovery must not need to read what is about to change.
      log.disk().syncDirectory(log.directory()); // A killed process may have left cleanup unsynced.
      compact(dirtyOffset, endOffset, keyMapBytes, policy, pacer, nowMs);
      return true;
    } catch (DamagedLogException e) {
      log.takeOffline(e);
      throw e;
    } finally {
      log.cleanupLock().unlock();
    }
  }

  /** The base offset of the first segment that is active, unstable or too young. */
  private long cleanableEnd(long dirtyOffset, CompactionPolicy policy, long nowMs)
      throws IOException {
    Segments segments = log.segments();
    long endOffset = 0;
    for (Segment segment : segments.below(log.stableEnd().offset())) {
      boolean dirty = segments.endOf(segment) > dirtyOffset;
      if (dirty
          && policy.minLagMs() > 0
          && Retention.newestMs(log, segment) > nowMs - policy.minLagMs()) {
        break;
      }
      endOffset = segments.endOf(segment);
    }
    return endOffset;
  }

  private boolean isDue(long dirtyOffset, long endOffset, CompactionPolicy policy, long nowMs)
      throws IOException {
    if (dirtyOffset < endOffset) {
      long cleanBytes = bytesBelow(dirtyOffset);
      long allBytes = bytesBelow(endOffset);
      if (allBytes - cleanBytes > policy.minDirtyRatio() * allBytes
          || isOverdue(dirtyOffset, policy, nowMs)) {
        return true;
      }
    }
    if (earliestHorizonMs == UNKNOWN) {
      earliestHorizonMs = findEarliestHorizon(Math.min(dirtyOffset, endOffset));
    }
    return earliestHorizonMs <= nowMs || firstHeldOffset < log.cleanedEverywhere();
  }

  private long bytesBelow(long offset) throws IOException {
    long total = 0;
    for (Segment segment : log.segments().below(offset)) {
      total += segment.sizeBytes();
    }
    return total;
  }

  private boolean isOverdue(long dirtyOffset, CompactionPolicy policy, long nowMs)
      throws IOException {
    if (policy.maxLagMs() == Long.MAX_VALUE) {
      return false;
    }
    AtomicLong firstTimestamp = new AtomicLong(nowMs);
    reader.walk(
        dirtyOffset,
        dirtyOffset + 1,
        (header, cursor) -> {
          firstTimestamp.set(
              header.hasLogAppendTime() || header.hasDeleteHorizon()
                  ? header.maxTimestamp()
                  : header.baseTimestamp());
          return false;
        });
    return nowMs - firstTimestamp.get() > policy.maxLagMs();
  }

  private long findEarliestHorizon(long endOffset) throws IOException {
    AtomicLong earliest = new AtomicLong(Long.MAX_VALUE);
    reader.walk(
        log.startOffset(),
        endOffset,
        (header, cursor) -> {
          if (header.hasDeleteHorizon()) {
            earliest.accumulateAndGet(header.baseTimestamp(), Math::min);
          }
          return true;
        });
    return earliest.get();
  }

  private void compact(
      long dirtyOffset,
      long endOffset,
      long keyMapBytes,
      CompactionPolicy policy,
      Pacer pacer,
      long nowMs)
      throws IOException {
    KeyMap latest = new KeyMap(keyMapBytes);
    int abortsAtOnce = (int) Math.min(1 + keyMapBytes / KEY_MAP_BYTES_PER_ABORT, Integer.MAX_VALUE);
    TransactionLedger ledger = new TransactionLedger(log.segments(), abortsAtOnce);
    long mappedEnd = Math.max(dirtyOffset, mapKeys(dirtyOffset, endOffset, latest, ledger, pacer));
    BatchFilter filter =
        new BatchFilter(log, decompressors, latest, ledger, mappedEnd, policy.tombstoneMs(), nowMs);
    SegmentRewriter rewriter = new SegmentRewriter(log, filter, pacer);
    Segments segments = log.segments();
    earliestHorizonMs = UNKNOWN;
    for (List<Segment> run : runsToMerge(segments, Math.min(mappedEnd, endOffset))) {
      rewriter.rewrite(run, segments.endOf(run.get(run.size() - 1)));
    }
    earliestHorizonMs = filter.earliestHorizonMs();
    firstHeldOffset = filter.firstHeldOffset();
    log.setCleanedOffset(mappedEnd);
  }

  /** Maps keys until the end or until the map is full, and returns the offset that it reached. */
  private long mapKeys(
      long fromOffset, long endOffset, KeyMap latest, TransactionLedger ledger, Pacer pacer)
      throws IOException {
    AtomicLong reached = new AtomicLong(endOffset);
    reader.walk(
        fromOffset,
        endOffset,
        (header, cursor) -> {
          log.requireOnline();
          if (header.isControl() || ledger.abortOf(header) != null) {
            return true;
          }
          RecordBatch batch = cursor.batch();
          try (RecordReader records = decompressors.open(batch)) {
            for (LogRecord record = records.read(); record != null; record = records.read()) {
              ByteBuffer key = record.key();
              if (key != null
                  && record.offset() >= fromOffset
                  && !latest.put(key, record.offset())) {
                reached.set(record.offset());
                return false;
              }
            }
          }
          pacer.moved(batch.sizeBytes());
          return true;
        });
    return reached.get();
  }

  /** Groups the segments that begin below an offset into runs that fit in one segment. */
  private List<List<Segment>> runsToMerge(Segments segments, long endOffset) throws IOException {
    List<List<Segment>> runs = new ArrayList<>();
    List<Segment> run = new ArrayList<>();
    long runBytes = 0;
    for (Segment segment : segments.all()) {
      if (segment.baseOffset() >= endOffset) {
        break;
      }
      runBytes += segment.sizeBytes();
      if (runs.isEmpty()
          || runBytes > log.config().segmentBytes()
          || segments.endOf(segment) - run.get(0).baseOffset() > Integer.MAX_VALUE) {
        run = new ArrayList<>();
        runs.add(run);
        runBytes = segment.sizeBytes();
      }
      run.add(segment);
    }
    return runs;
  }
}
