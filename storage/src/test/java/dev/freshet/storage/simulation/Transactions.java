package dev.freshet.storage.simulation;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The transactions in a list of batches. */
final class Transactions {
  private final List<Transaction> all = new ArrayList<>();
  private final BitSet aborted = new BitSet();
  private final BitSet undecided = new BitSet();

  private static final class Transaction {
    final List<Long> dataOffsets = new ArrayList<>();
    long markerOffset = Long.MAX_VALUE;
  }

  Transactions(List<Sent> batches) {
    Map<Long, Transaction> open = new HashMap<>();
    for (Sent batch : batches) {
      long producerId = batch.sender().producerId();
      if (batch.kind() == Sent.Kind.TRANSACTIONAL) {
        Transaction current = open.computeIfAbsent(producerId, id -> begin());
        batch.rows().forEach(row -> current.dataOffsets.add(row.offset()));
        undecided.set((int) batch.baseOffset(), (int) batch.endOffset());
      } else if (batch.isMarker() && open.containsKey(producerId)) {
        Transaction ended = open.remove(producerId);
        ended.markerOffset = batch.baseOffset();
        for (long offset : ended.dataOffsets) {
          undecided.clear((int) offset);
          aborted.set((int) offset, batch.kind() == Sent.Kind.ABORT);
        }
      }
    }
  }

  private Transaction begin() {
    Transaction begun = new Transaction();
    all.add(begun);
    return begun;
  }

  boolean isAborted(long offset) {
    return aborted.get((int) offset);
  }

  /** Whether a record may stand for its key. */
  boolean isCommitted(long offset) {
    return !isAborted(offset) && !undecided.get((int) offset);
  }

  /** The offsets of the records that a marker decides. */
  List<Long> endedBy(long markerOffset) {
    return all.stream()
        .filter(each -> each.markerOffset == markerOffset)
        .flatMap(each -> each.dataOffsets.stream())
        .toList();
  }

  long stableOffset(long highWatermark) {
    return all.stream()
        .filter(each -> each.markerOffset >= highWatermark)
        .mapToLong(each -> each.dataOffsets.get(0))
        .reduce(highWatermark, Math::min);
  }
}
