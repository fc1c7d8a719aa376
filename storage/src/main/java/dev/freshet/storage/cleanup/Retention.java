package dev.freshet.storage.cleanup;

import dev.freshet.storage.disk.DiskAction;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogEnd;
import dev.freshet.storage.log.Segments;
import dev.freshet.storage.segment.DamagedLogException;
import dev.freshet.storage.segment.Segment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * Deletes a log's oldest segments. A negative limit is none. Segments below the start offset go
 * whatever the limits, and nothing at or above the last stable offset goes.
 */
public record Retention(long maxAgeMs, long maxBytes) {
  public static final Retention UNLIMITED = new Retention(-1, -1);

  /** Makes one pass, unless the log is being compacted; returns how many segments it deleted. */
  public int applyTo(Log log, long nowMs) throws IOException {
    if (!log.cleanupLock().tryLock()) {
      return 0;
    }
    try {
      log.requireOnline();
      List<Segment> expired = expired(log, nowMs);
      if (!expired.isEmpty() && expired.get(expired.size() - 1) == log.end().segment()) {
        // An empty segment carries the numbering on. Records may arrive meanwhile, so look again.
        tryTo(log::roll);
        expired = expired(log, nowMs);
      }
      return expired.isEmpty() ? 0 : delete(log, expired);
    } catch (DamagedLogException e) {
      log.takeOffline(e);
      throw e;
    } finally {
      log.cleanupLock().unlock();
    }
  }

  private List<Segment> expired(Log log, long nowMs) throws IOException {
    LogEnd end = log.end();
    Segments segments = log.segments();
    long excessBytes = maxBytes < 0 ? Long.MIN_VALUE / 2 : -maxBytes;
    if (maxBytes >= 0) {
      for (Segment segment : segments.all()) {
        excessBytes += segment.sizeBytes();
      }
    }
    List<Segment> expired = new ArrayList<>();
    for (Segment segment : segments.all()) {
      boolean active = segment == segments.active();
      long endOffset = active ? end.offset() : segments.endOf(segment);
      if (endOffset <= segment.baseOffset() || endOffset > log.stableEnd().offset()) {
        break;
      }
      excessBytes -= maxBytes < 0 ? 0 : segment.sizeBytes();
      if (endOffset > log.startOffset() && excessBytes < 0 && !isTooOld(log, segment, nowMs)) {
        break;
      }
      expired.add(segment);
    }
    return expired;
  }

  private boolean isTooOld(Log log, Segment segment, long nowMs) throws IOException {
    return maxAgeMs >= 0 && nowMs - newestMs(log, segment) > maxAgeMs;
  }

  /** A segment's largest timestamp or, if its records have none, when it was last written. */
  static long newestMs(Log log, Segment segment) throws IOException {
    long timestamp = segment.maxTimestamp();
    return timestamp >= 0 ? timestamp : log.disk().modifiedMs(segment.logFile().path());
  }

  private static int delete(Log log, List<Segment> expired) throws IOException {
    // Recovery reads everything above the recovery point, so only what lies below it may go.
    Segments segments = log.segments();
    List<Segment> sealed = expired.subList(0, Math.min(expired.size(), segments.all().size() - 1));
    if (!sealed.isEmpty()
        && segments.endOf(sealed.get(sealed.size() - 1)) > log.marks().recoveryPoint()) {
      tryTo(log::checkpoint);
    }
    log.sync(); // The segment that follows must have a durable name.
    int count = Math.min(sealed.size(), segments.below(log.marks().recoveryPoint()).size());
    if (count > 0) {
      log.disk().syncDirectory(log.directory()); // A killed process may have left cleanup unsynced.
    }
    for (Segment segment : sealed.subList(0, count)) {
      log.advanceStartOffset(segments.endOf(segment));
      log.replaceSegments(List.of(segment), List.of());
      try {
        segment.retire();
        segment.logFile().delete();
        // Otherwise a power cut could leave a hole, or records without their abort index.
        log.disk().syncDirectory(log.directory());
        segment.delete();
      } catch (IOException e) {
        log.takeOffline(e);
        throw e;
      }
    }
    return count;
  }

  /**
   * On a full disk a step that writes can fail, and the deletions that can go on without it must.
   */
  private static void tryTo(DiskAction step) {
    try {
      step.run();
    } catch (IOException e) {
      LoggerFactory.getLogger(Retention.class).warn("Retention is held back: {}", e.toString());
    }
  }
}
