package dev.freshet.server.partition;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogEnd;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/**
 * Moves a partition's high watermark, and tells those who wait for it. The monitor guards both
 * kinds of waiter; they are called outside it.
 */
final class HighWatermark {
  private record Waiter(long offset, CompletableFuture<Errors> reached)
      implements Comparable<Waiter> {
    @Override
    public int compareTo(Waiter other) {
      return Long.compare(offset, other.offset);
    }
  }

  private final Log log;
  private final Queue<Waiter> waiters = new PriorityQueue<>(1);
  private final Set<Partition.Watcher> watchers = new HashSet<>(0);
  private volatile Errors failure = Errors.NONE;

  HighWatermark(Log log) {
    this.log = log;
  }

  /** Completes with NONE once every offset below the given one is committed, or with why not. */
  CompletableFuture<Errors> await(long offset) {
    if (log.highWatermark().offset() < offset) {
      synchronized (this) {
        if (log.highWatermark().offset() < offset) {
          if (failure != Errors.NONE) {
            return completedFuture(failure);
          }
          Waiter waiter = new Waiter(offset, new CompletableFuture<>());
          waiters.add(waiter);
          return waiter.reached();
        }
      }
    }
    return completedFuture(Errors.NONE);
  }

  synchronized void watch(Partition.Watcher watcher) {
    watchers.add(watcher);
  }

  synchronized void unwatch(Partition.Watcher watcher) {
    watchers.remove(watcher);
  }

  void advanceTo(LogEnd committed) {
    long addedBytes;
    long addedStableBytes;
    List<Waiter> reached = List.of();
    List<Partition.Watcher> watching;
    synchronized (this) {
      LogEnd before = log.highWatermark();
      if (committed.offset() <= before.offset()) {
        return;
      }
      LogEnd stableBefore = log.stableEnd();
      log.setHighWatermark(committed);
      LogEnd stable = log.stableEnd();
      // Bytes are not counted across a restart, so any move counts as one at least.
      addedStableBytes =
          stable.offset() == stableBefore.offset()
              ? 0
              : Math.max(1, stable.appendedBytes() - stableBefore.appendedBytes());
      addedBytes = committed.appendedBytes() - before.appendedBytes();
      if (!waiters.isEmpty()) {
        reached = new ArrayList<>();
        while (!waiters.isEmpty() && waiters.element().offset() <= committed.offset()) {
          reached.add(waiters.remove());
        }
      }
      watching = watchers.isEmpty() ? List.of() : new ArrayList<>(watchers);
    }
    for (Partition.Watcher watcher : watching) {
      watcher.committed(addedBytes, addedStableBytes);
    }
    for (Waiter waiter : reached) {
      waiter.reached().complete(Errors.NONE);
    }
  }

  /** The watermark will never move again. */
  void fail(Errors error) {
    List<Waiter> failed;
    List<Partition.Watcher> watching;
    synchronized (this) {
      failure = failure == Errors.NONE ? error : failure;
      failed = new ArrayList<>(waiters);
      waiters.clear();
      watching = new ArrayList<>(watchers);
    }
    watching.forEach(Partition.Watcher::failed);
    failed.forEach(waiter -> waiter.reached().complete(failure));
  }
}
