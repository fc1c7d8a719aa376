package dev.freshet.server.metadata;

/**
 * Says when to replace the log with a snapshot: once replaying its history costs more than reading
 * the last snapshot did. That bounds the start-up time by the size of the image, and the time spent
 * on snapshots by that spent on appends.
 */
final class SnapshotSchedule {
  private static final long MIN_HISTORY_BYTES = 64 * 1024;

  /** A registration is a few bytes, but replaying it costs as much as reading every partition. */
  private static final int BYTES_PER_PARTITION = 28;

  private final long snapshotBytes;
  private long historyBytes;

  SnapshotSchedule(long snapshotBytes) {
    this.snapshotBytes = snapshotBytes;
  }

  void count(long entryBytes, long partitionsRevisited) {
    historyBytes += entryBytes + partitionsRevisited * BYTES_PER_PARTITION;
  }

  boolean isDue() {
    return historyBytes > Math.max(MIN_HISTORY_BYTES, snapshotBytes);
  }
}
