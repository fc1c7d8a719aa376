package dev.freshet.server.sharestate;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The states of a partition's records in flight, as the fewest batches that do not overlap. Each
 * record keeps the latest state that it was given, so the order of additions does not matter. An
 * addition takes time only for the batches that it overlaps.
 */
final class Batches {
  private final NavigableMap<Long, StateBatch> byFirstOffset = new TreeMap<>();

  void add(StateBatch added) {
    cutAt(added.firstOffset());
    cutAt(added.lastOffset() + 1);
    Map<Long, StateBatch> overlapped =
        byFirstOffset.subMap(added.firstOffset(), added.lastOffset() + 1);
    List<StateBatch> later = new ArrayList<>(overlapped.values());
    later.removeIf(old -> !old.isLaterThan(added));
    overlapped.clear();
    long next = added.firstOffset();
    for (StateBatch kept : later) {
      if (next < kept.firstOffset()) {
        put(added.over(next, kept.firstOffset() - 1));
      }
      put(kept);
      next = kept.lastOffset() + 1;
    }
    if (next <= added.lastOffset()) {
      put(added.over(next, added.lastOffset()));
    }
    joinAt(added.firstOffset());
    joinAt(added.lastOffset() + 1);
  }

  void dropBelow(long offset) {
    cutAt(offset);
    byFirstOffset.headMap(offset).clear();
  }

  List<StateBatch> toList() {
    return List.copyOf(byFirstOffset.values());
  }

  private void put(StateBatch batch) {
    byFirstOffset.put(batch.firstOffset(), batch);
  }

  private void cutAt(long offset) {
    var before = byFirstOffset.lowerEntry(offset);
    if (before != null && before.getValue().lastOffset() >= offset) {
      StateBatch whole = before.getValue();
      put(whole.over(whole.firstOffset(), offset - 1));
      put(whole.over(offset, whole.lastOffset()));
    }
  }

  private void joinAt(long offset) {
    var before = byFirstOffset.lowerEntry(offset);
    StateBatch after = byFirstOffset.get(offset);
    if (before != null
        && after != null
        && before.getValue().equals(after.over(before.getKey(), offset - 1))) {
      byFirstOffset.remove(offset);
      put(after.over(before.getKey(), after.lastOffset()));
    }
  }
}
