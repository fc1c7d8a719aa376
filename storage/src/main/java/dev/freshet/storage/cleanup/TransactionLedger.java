package dev.freshet.storage.cleanup;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.segment.AbortedTransaction;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one pass of compaction knows about transactions, as it goes through a log from its start.
 */
final class TransactionLedger {
  /** The aborted transactions of each producer, by their first offset. */
  private final Map<Long, NavigableMap<Long, AbortedTransaction>> aborted = new HashMap<>();

  /** The producers of whose current transaction the pass has kept a batch, if only an empty one. */
  private final Set<Long> withData = new HashSet<>();

  TransactionLedger(List<AbortedTransaction> all) {
    for (AbortedTransaction each : all) {
      aborted
          .computeIfAbsent(each.producerId(), id -> new TreeMap<>())
          .put(each.firstOffset(), each);
    }
  }

  /** The aborted transaction to which a batch of data or a marker belongs, if any. */
  @Nullable AbortedTransaction abortOf(RecordBatch batch) {
    NavigableMap<Long, AbortedTransaction> own =
        batch.isTransactional() ? aborted.get(batch.producerId()) : null;
    Map.Entry<Long, AbortedTransaction> latest =
        own == null ? null : own.floorEntry(batch.baseOffset());
    return latest != null && batch.baseOffset() <= latest.getValue().lastOffset()
        ? latest.getValue()
        : null;
  }

  void keptData(RecordBatch batch) {
    if (batch.isTransactional()) {
      withData.add(batch.producerId());
    }
  }

  /** Whether the transaction that a marker ends still has batches in the log. */
  boolean hasData(RecordBatch marker) {
    return withData.contains(marker.producerId());
  }

  void passed(RecordBatch marker) {
    withData.remove(marker.producerId());
  }
}
