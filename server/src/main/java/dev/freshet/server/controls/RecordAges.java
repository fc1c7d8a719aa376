package dev.freshet.server.controls;

import dev.freshet.server.partition.Partition;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogId;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * How old records are on a clock that was moved. Producers go on stamping them with real time, so a
 * record is older than its timestamp says by only the advances that came after it. One thread at a
 * time uses it.
 */
final class RecordAges {
  /**
   * The time between two advances.
   *
   * @param aheadMs how far the clock was ahead of real time
   * @param endMs when it ended, by the moved clock
   */
  record Era(long aheadMs, long endMs) {
    /** When a batch of this era was written, by the moved clock. */
    long timeOf(RecordBatch batch) {
      long timestamp = batch.maxTimestamp();
      if (timestamp < 0) {
        return endMs;
      }
      // A test may also have stamped it with the moved clock, which the bound allows for.
      return batch.hasLogAppendTime() || timestamp >= endMs
          ? timestamp
          : Math.min(timestamp + aheadMs, endMs);
    }
  }

  /** For each log, the eras in which it grew, by the offset at which they ended. */
  private final Map<LogId, NavigableMap<Long, Era>> eras = new HashMap<>();

  /** Assigns the records that are new since the last call to an era that ends now. */
  void endEra(Era era, List<Partition> replicas) {
    for (Partition replica : replicas) {
      Log log = replica.log();
      long endOffset = log.highWatermark().offset();
      if (endOffset > log.startOffset()) {
        NavigableMap<Long, Era> own = eras.computeIfAbsent(log.id(), id -> new TreeMap<>());
        own.headMap(log.startOffset(), true).clear();
        if (own.ceilingKey(endOffset) == null) {
          own.put(endOffset, era);
        }
      }
    }
  }

  /** Forgets the logs of topics that are gone. */
  void retainTopics(Set<String> topicIds) {
    eras.keySet().removeIf(id -> !topicIds.contains(id.topicId()));
  }

  /** The era of the record before an offset. */
  Era eraBelow(Log log, long offset, Era current) {
    NavigableMap<Long, Era> own = eras.get(log.id());
    Map.Entry<Long, Era> era = own == null ? null : own.ceilingEntry(offset);
    return era == null ? current : era.getValue();
  }

  /**
   * The offset below which every batch was written before a time, and is in no open transaction.
   */
  long endOfOlderThan(long timeMs, Partition partition, Era current) throws IOException {
    Log log = partition.log();
    AtomicLong end = new AtomicLong(log.startOffset());
    partition
        .reader()
        .walk(
            end.get(),
            log.stableEnd().offset(),
            (batch, cursor) -> {
              long nextOffset = batch.lastOffset() + 1;
              boolean older = eraBelow(log, nextOffset, current).timeOf(batch) < timeMs;
              if (older) {
                end.set(nextOffset);
              }
              return older;
            });
    return end.get();
  }
}
