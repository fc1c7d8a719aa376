package dev.freshet.storage.log;

import dev.freshet.storage.batch.RecordBatch;

/** Says when the active segment is old enough to be sealed. Guarded by the log's lock. */
final class RollPolicy {
  private long firstTimestamp = RecordBatch.NO_TIMESTAMP;
  private long firstAppendMs;

  /** Spreads the rolls of a topic's partitions within {@code segment.jitter.ms}. */
  private final long jitterSeed;

  RollPolicy(LogId id) {
    jitterSeed = id.name().hashCode() * 0x9E3779B97F4A7C15L;
  }

  /** Takes note of the active segment's first batch. */
  void startWith(RecordBatch first, long appendMs) {
    firstTimestamp = first.maxTimestamp();
    firstAppendMs = appendMs;
  }

  /** As in Kafka, age is measured between the records' own timestamps if they have any. */
  boolean isDueBefore(RecordBatch next, LogConfig config, long nowMs) {
    long ageMs = firstTimestamp >= 0 ? next.maxTimestamp() - firstTimestamp : nowMs - firstAppendMs;
    return ageMs > maxAgeMs(config);
  }

  /** Whether the segment is too old by the broker's clock, for a log that gets no more batches. */
  boolean isDueAt(long nowMs, LogConfig config, long maxAgeMs) {
    return nowMs - firstAppendMs > Math.min(maxAgeMs, maxAgeMs(config));
  }

  private long maxAgeMs(LogConfig config) {
    long jitterMs = Math.min(config.segmentJitterMs(), config.segmentMs());
    return config.segmentMs() - (jitterMs == 0 ? 0 : Math.floorMod(jitterSeed, jitterMs));
  }
}
