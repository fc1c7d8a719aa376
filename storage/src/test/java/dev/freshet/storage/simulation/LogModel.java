package dev.freshet.storage.simulation;

import dev.freshet.storage.cleanup.CompactionPolicy;
import dev.freshet.storage.log.LogConfig;
import dev.freshet.storage.log.LogId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** What one log was given and what it promised, kept in lists that no fault touches. */
final class LogModel {
  final LogId id;
  final LogConfig config;

  /** Null if the log is not compacted. */
  final CompactionPolicy compaction;

  final List<Sent> batches = new ArrayList<>();

  /** Appends that failed since the last recovery. A crash may leave one in the log after all. */
  final List<Sent> failed = new ArrayList<>();

  /** Offsets that compaction was seen to have removed. */
  final BitSet compactedAway = new BitSet();

  /** Nothing below it may be lost. */
  long syncedOffset;

  /** Nothing below it may return. */
  long firmStartOffset;

  /** Nothing from it on was ever to be deleted. */
  long askedStartOffset;

  LogModel(LogId id, LogConfig config, CompactionPolicy compaction) {
    this.id = id;
    this.config = config;
    this.compaction = compaction;
  }

  long endOffset() {
    return batches.isEmpty() ? 0 : batches.get(batches.size() - 1).endOffset();
  }

  void syncedUpTo(long offset) {
    syncedOffset = Math.max(syncedOffset, offset);
  }

  /** A producer's latest batch or marker, or null. */
  private Sent lastOf(long producerId) {
    for (int index = batches.size() - 1; index >= 0; index--) {
      if (batches.get(index).sender().producerId() == producerId) {
        return batches.get(index);
      }
    }
    return null;
  }

  boolean isInTransaction(long producerId) {
    Sent last = lastOf(producerId);
    return last != null && last.kind() == Sent.Kind.TRANSACTIONAL;
  }

  /** The batches that a producer may still send again: the last five of its latest epoch. */
  List<Sent> retriableBy(long producerId) {
    Sent last = lastOf(producerId);
    List<Sent> latest = new ArrayList<>();
    for (Sent batch : batches) {
      if (batch.sender().producerId() == producerId
          && batch.sender().epoch() == last.sender().epoch()
          && !batch.isMarker()) {
        latest.add(batch);
      }
    }
    return latest.subList(Math.max(0, latest.size() - 5), latest.size());
  }

  Sent.Sender nextSender(long producerId, boolean newEpoch) {
    Sent last = lastOf(producerId);
    int epoch = last == null ? 0 : last.sender().epoch();
    List<Sent> latest = retriableBy(producerId);
    if (newEpoch || latest.isEmpty()) {
      return new Sent.Sender(producerId, newEpoch ? epoch + 1 : epoch, 0);
    }
    Sent data = latest.get(latest.size() - 1);
    return new Sent.Sender(producerId, epoch, data.sender().sequence() + data.rows().size());
  }

  /** Takes over what a crash was free to decide: how much of the unsynced tail survived. */
  void settle(Map<Long, Row> found, long foundEndOffset) {
    for (Sent batch : failed) {
      if (batch.baseOffset() >= syncedOffset
          && batch.rows().stream().allMatch(row -> row.equals(found.get(row.offset())))) {
        batches.removeIf(other -> other.baseOffset() == batch.baseOffset());
        batches.add(batch);
        batches.sort(Comparator.comparingLong(Sent::baseOffset));
      }
    }
    failed.clear();
    batches.removeIf(batch -> batch.baseOffset() >= Math.max(foundEndOffset, syncedOffset));
    syncedOffset = endOffset(); // Whatever a recovery shows, it has synced.
  }
}
