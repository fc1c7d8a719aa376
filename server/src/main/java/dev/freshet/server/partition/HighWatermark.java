package dev.freshet.server.partition;

import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogEnd;
import org.apache.kafka.common.protocol.Errors;

/**
 * Moves a partition's high watermark during one leader epoch, and tells those who wait for it. The
 * monitor guards the move; they are told outside it.
 */
final class HighWatermark {
  final OffsetWaiters waiters;
  final Watchers watchers = new Watchers();
  private final Log log;
  private boolean ended;

  HighWatermark(Log log) {
    this.log = log;
    waiters = new OffsetWaiters(log.highWatermark().offset());
  }

  void advanceTo(LogEnd committed) {
    long addedBytes;
    long addedStableBytes;
    synchronized (this) {
      LogEnd before = log.highWatermark();
      if (ended || committed.offset() <= before.offset()) {
        return;
      }
      LogEnd stableBefore = log.stableEnd();
      log.setHighWatermark(committed);
      addedBytes = bytesBetween(before, committed);
      addedStableBytes = bytesBetween(stableBefore, log.stableEnd());
    }
    watchers.grew(addedBytes, addedStableBytes);
    waiters.advanceTo(committed.offset());
  }

  /** Bytes are not counted across a restart, so any move counts as one at least. */
  private static long bytesBetween(LogEnd from, LogEnd to) {
    return to.offset() == from.offset()
        ? 0
        : Math.max(1, to.appendedBytes() - from.appendedBytes());
  }

  /** It will move the watermark no more. */
  void end(Errors error) {
    synchronized (this) {
      ended = true;
    }
    watchers.fail();
    waiters.end(error);
  }
}
