package dev.freshet.storage.cleanup;

/**
 * A topic's settings for compaction.
 *
 * @param tombstoneMs how long a tombstone stays after the first pass that sees it
 * @param minDirtyRatio the share of a log that must be new before a pass is worth its cost
 */
public record CompactionPolicy(
    long tombstoneMs, long minLagMs, long maxLagMs, double minDirtyRatio) {
  /** The policy for a clock that is ahead of the one by which records are stamped. */
  public CompactionPolicy withClockAhead(long aheadMs) {
    return minLagMs == 0 || minLagMs > Long.MAX_VALUE - aheadMs
        ? this
        : new CompactionPolicy(tombstoneMs, minLagMs + aheadMs, maxLagMs, minDirtyRatio);
  }
}
