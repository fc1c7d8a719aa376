package dev.freshet.server.partition;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The fetches that are parked on a partition. The monitor guards them; they are told outside it.
 */
final class Watchers {
  private final Set<Partition.Watcher> watchers = new LinkedHashSet<>(0);

  synchronized void add(Partition.Watcher watcher) {
    watchers.add(watcher);
  }

  synchronized void remove(Partition.Watcher watcher) {
    watchers.remove(watcher);
  }

  void grew(long addedBytes, long addedStableBytes) {
    for (Partition.Watcher watcher : all()) {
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
