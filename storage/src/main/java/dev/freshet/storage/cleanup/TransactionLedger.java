package dev.freshet.storage.cleanup;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.log.Segments;
import dev.freshet.storage.segment.AbortedTransaction;
import dev.freshet.storage.segment.Segment;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one pass of compaction knows about transactions, as it goes through a log from its start. Of
 * the aborted ones it holds a stretch at a time: a number of markers, and those that are open at
 * its end.
 */
final class TransactionLedger {
  /** The aborted transactions of each producer, by their first offset. */
  private final Map<Long, NavigableMap<Long, AbortedTransaction>> aborted = new HashMap<>();

  /** The producers of whose current transaction the pass has kept a batch, if only an empty one. */
  private final Set<Long> withData = new HashSet<>();

  private final Segments segments;
  private final int markersAtOnce;

  /** The offsets for which {@link #aborted} is complete. */
  private long fromOffset;

  private long endOffset;

  TransactionLedger(Segments segments, int markersAtOnce) {
    this.segments = segments;
    this.markersAtOnce = markersAtOnce;
  }

  /**
   * The aborted transaction to which a batch of data or a marker belongs, if any. The batch's
   * segment and those after it must not have been replaced yet.
   */
  @Nullable AbortedTransaction abortOf(RecordBatch batch) throws IOException {
    if (!batch.isTransactional()) {
      return null;
    }
    if (batch.baseOffset() < fromOffset || batch.baseOffset() >= endOffset) {
      loadFrom(batch.baseOffset());
    }
    NavigableMap<Long, AbortedTransaction> own = aborted.get(batch.producerId());
    Map.Entry<Long, AbortedTransaction> latest =
        own == null ? null : own.floorEntry(batch.baseOffset());
    return latest != null && batch.baseOffset() <= latest.getValue().lastOffset()
        ? latest.getValue()
        : null;
  }

  private void loadFrom(long offset) throws IOException {
    fromOffset = offset;
    endOffset = endOfStretch(offset);
    aborted.clear();
    for (AbortedTransaction each : segments.abortedIn(fromOffset, endOffset)) {
      aborted
          .computeIfAbsent(each.producerId(), id -> new TreeMap<>())
          .put(each.firstOffset(), each);
    }
  }

  /** The first marker that is one too many, or else the start of the active segment. */
  private long endOfStretch(long offset) throws IOException {
    int room = markersAtOnce;
    List<Segment> onward = segments.from(offset);
    for (Segment sealed : onward.subList(0, onward.size() - 1)) {
      int count = sealed.aborts().countFrom(offset);
      if (count > room) {
        return sealed.aborts().getFrom(offset, room).lastOffset();
      }
      room -= count;
    }
    return segments.active().baseOffset();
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
