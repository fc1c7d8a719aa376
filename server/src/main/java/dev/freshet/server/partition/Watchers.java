package dev.freshet.server.partition;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;

/**
 * The fetches that are parked on a partition. The monitor guards them; they are told outside it.
 */
final class Watchers {
  private final Set<Partition.Watcher> watchers = new LinkedHashSet<>(0);

  private boolean held;
  private long heldBytes;
  private long heldStableBytes;

  synchronized void add(Partition.Watcher watcher) {
    watchers.add(watcher);
  }

  synchronized void remove(Partition.Watcher watcher) {
    watchers.remove(watcher);
  }

  /** Keeps news of growth back until a stage completes, unless it is being kept back already. */
  void holdUntil(CompletionStage<?> stage) {
    synchronized (this) {
      if (held || watchers.isEmpty()) {
        return;
      }
      held = true;
    }
    var unused = stage.whenComplete((result, failure) -> release());
  }

  private void release() {
    long addedBytes;
    long addedStableBytes;
    synchronized (this) {
      addedBytes = heldBytes;
      addedStableBytes = heldStableBytes;
      heldBytes = 0;
      heldStableBytes = 0;
      held = false;
    }
    if (addedBytes > 0) {
      tell(all(), addedBytes, addedStableBytes);
    }
  }

  void grew(long addedBytes, long addedStableBytes) {
    List<Partition.Watcher> toTell;
    synchronized (this) {
      if (held) {
        heldBytes += addedBytes;
        heldStableBytes += addedStableBytes;
        return;
      }
      toTell = all();
    }
    tell(toTell, addedBytes, addedStableBytes);
  }

  private static void tell(
      List<Partition.Watcher> watchers, long addedBytes, long addedStableBytes) {
    for (Partition.Watcher watcher : watchers) {
      watcher.committed(addedBytes, addedStableBytes);
    }
  }

  void fail() {
    all().forEach(Partition.Watcher::failed);
  }

  private synchronized List<Partition.Watcher> all() {
    return watchers.isEmpty() ? List.of() : new ArrayList<>(watchers);
  }
}
