package dev.freshet.server.partition;

import dev.freshet.server.meter.Latencies;
import dev.freshet.server.runtime.Clock;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogEnd;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a partition syncs. At most one sync is under way, and the next covers all that
 * arrived meanwhile. What counts as stored stays less than {@code flush.messages} ahead of what is
 * synced, which by default means not ahead at all. Safe for any thread.
 */
final class GroupCommit {
  /** After a sync that could not open its file. */
  private static final long RETRY_MS = 100;

  private final Log log;
  private final Partition partition;
  private final Executor syncPool;
  private final Clock clock;
  private final @Nullable Latencies syncTimes;
  private final AtomicBoolean syncing = new AtomicBoolean();

  /** The {@code flush.ms} under which a timer is pending, or -1. */
  private final AtomicLong timedForMs = new AtomicLong(-1);

  GroupCommit(Partition partition, PartitionTools tools) {
    this.partition = partition;
    log = partition.log();
    syncPool = tools.syncPool();
    clock = tools.clock();
    syncTimes = tools.syncTimes();
  }

  /** Commits what was appended, or has {@code starter} start a sync of it. */
  void afterAppend(Executor starter) {
    PartitionSettings current = partition.settings();
    LogEnd end = log.end();
    long unsynced = end.offset() - log.syncedEnd().offset();
    if (unsynced < current.flushMessages()) {
      partition.storedUpTo(end);
      if (unsynced > 0 && current.flushMs() != Long.MAX_VALUE) {
        syncWithin(current.flushMs());
      }
    } else if (syncing.compareAndSet(false, true)) {
      starter.execute(() -> syncPool.execute(this::syncOnce));
    }
  }

  /** As {@link #afterAppend}, but any sync that is due happens on this thread. */
  void storeNow() throws IOException {
    long unsynced = log.end().offset() - log.syncedEnd().offset();
    if (unsynced >= partition.settings().flushMessages() || log.hasLooseGap()) {
      syncLog();
    } else {
      afterAppend(Runnable::run);
    }
  }

  private void syncOnce() {
    if (sync()) {
      syncing.set(false);
      afterAppend(Runnable::run);
    } else if (log.isOnline() && !partition.isOver()) {
      clock.schedule(RETRY_MS, () -> syncPool.execute(this::syncOnce));
    }
  }

  private void syncWithin(long delayMs) {
    if (timedForMs.get() != delayMs && timedForMs.getAndSet(delayMs) != delayMs) {
      clock.schedule(
          delayMs,
          () ->
              syncPool.execute(
                  () -> {
                    timedForMs.compareAndSet(delayMs, -1);
                    sync();
                  }));
    }
  }

  private LogEnd syncLog() throws IOException {
    if (syncTimes == null || log.end().offset() == log.syncedEnd().offset()) {
      return log.sync();
    }
    long startNanos = System.nanoTime();
    LogEnd synced = log.sync();
    syncTimes.add(System.nanoTime() - startNanos);
    return synced;
  }

  private boolean sync() {
    try {
      partition.storedUpTo(syncLog());
      return true;
    } catch (IOException e) {
      if (!log.isOnline()) {
        partition.failWaiters();
      }
      return false;
    }
  }
}
