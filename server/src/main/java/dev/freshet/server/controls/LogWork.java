package dev.freshet.server.controls;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.controls.RecordAges.Era;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.Partition;
import dev.freshet.storage.cleanup.CompactionPolicy;
import dev.freshet.storage.cleanup.Compactor;
import dev.freshet.storage.cleanup.Retention;
import dev.freshet.storage.log.Log;
import java.io.IOException;

/** Does at once, on the calling thread, what a broker does to its logs in the background. */
final class LogWork {
  /** If a pass has more keys than fit, further passes follow. */
  private static final long KEY_MAP_BYTES = 16 * 1024 * 1024;

  private final Node node;

  LogWork(Node node) {
    this.node = node;
  }

  /** Deletes, compacts and forgets what is due at the end of the current era. */
  void catchUp(RecordAges ages, Era now) {
    BrokerConfig config = node.image().brokerConfig();
    long idleSinceMs = now.endMs() - config.get(BrokerSettings.PRODUCER_ID_EXPIRATION_MS);
    boolean compacts = config.get(BrokerSettings.LOG_CLEANER_ENABLE);
    boolean anyDeleted = false;
    for (Partition partition : node.partitions().all()) {
      Log log = partition.log();
      log.producers().expire(idleSinceMs);
      // Nobody sees whether the coordinators' topics are compacted, and they have many partitions.
      if (log.segments().isEmpty() || TopicNames.isInternal(log.id().topic())) {
        continue;
      }
      try {
        long startOffset = log.startOffset();
        applyRetention(partition, ages, now);
        anyDeleted |= log.startOffset() > startOffset;
        if (compacts) {
          compactIfDue(partition, ages, now);
        }
      } catch (IOException e) {
        if (log.isOnline()) {
          throw new ControlException("Cannot clean " + log.id().name() + ": " + e, e);
        }
      }
    }
    if (anyDeleted) {
      storeStartOffsets();
    }
  }

  /** Compacts all of a replica that is committed and in no open transaction's segment. */
  void compact(Partition partition, CompactionPolicy policy, long nowMs) {
    Log log = partition.log();
    try {
      log.roll();
      if (!log.segments().isEmpty()) {
        // A segment is left alone until its last record is committed.
        long sealedEnd = log.segments().active().baseOffset();
        Patience.until(
            () -> log.highWatermark().offset() >= sealedEnd,
            "The latest records of " + log.id().name() + " are not being committed.");
        compactWhileDue(
            log, new CompactionPolicy(policy.tombstoneMs(), 0, Long.MAX_VALUE, 0), nowMs);
      }
    } catch (IOException e) {
      throw new ControlException("Cannot compact " + log.id().name() + ": " + e, e);
    }
  }

  private static void applyRetention(Partition partition, RecordAges ages, Era now)
      throws IOException {
    Log log = partition.log();
    Retention retention = partition.settings().retention();
    if (retention.maxAgeMs() >= 0) {
      long expiredEnd = ages.endOfOlderThan(now.endMs() - retention.maxAgeMs(), partition, now);
      if (expiredEnd > log.startOffset()) {
        log.advanceStartOffset(expiredEnd);
      }
    }
    log.cleanupLock().lock(); // Retention would leave a log that is being compacted for later.
    try {
      retention.applyTo(log, now.endMs() - now.aheadMs());
    } finally {
      log.cleanupLock().unlock();
    }
  }

  private void compactIfDue(Partition partition, RecordAges ages, Era now) throws IOException {
    CompactionPolicy policy = partition.settings().compaction();
    if (policy != null) {
      Log log = partition.log();
      long lagMs = policy.minLagMs();
      if (lagMs > 0) {
        long behindMs = ages.eraBelow(log, log.highWatermark().offset(), now).aheadMs();
        lagMs += Math.min(behindMs, Long.MAX_VALUE - lagMs);
      }
      compactWhileDue(
          log,
          new CompactionPolicy(
              policy.tombstoneMs(), lagMs, policy.maxLagMs(), policy.minDirtyRatio()),
          now.endMs());
    }
  }

  private void compactWhileDue(Log log, CompactionPolicy policy, long nowMs) throws IOException {
    Compactor compactor = new Compactor(log, node.decompressors());
    long cleanedBefore;
    do {
      cleanedBefore = log.marks().cleanedOffset();
    } while (compactor.compactIfDue(policy, KEY_MAP_BYTES, movedBytes -> {}, nowMs)
        && log.marks().cleanedOffset() > cleanedBefore);
  }

  private void storeStartOffsets() {
    try {
      node.partitions().storeMarks();
    } catch (IOException e) {
      throw new ControlException("Cannot store where the logs now start: " + e, e);
    }
  }
}
