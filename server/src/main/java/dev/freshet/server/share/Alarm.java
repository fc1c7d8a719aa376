package dev.freshet.server.share;

import dev.freshet.server.runtime.Clock;
import org.jspecify.annotations.Nullable;

/** A timer that is set anew only when it has to go off sooner. Its owner's monitor guards it. */
final class Alarm {
  private final DeliveryTools tools;
  private final Runnable task;
  private Clock.@Nullable Timer timer;
  private long dueMs = Long.MAX_VALUE;

  /** The task must {@link #clear} the alarm before it sets it again. */
  Alarm(DeliveryTools tools, Runnable task) {
    this.tools = tools;
    this.task = task;
  }

  void ringBy(long lockTimeMs) {
    if (lockTimeMs < dueMs) {
      clear();
      dueMs = lockTimeMs;
      timer = tools.clock().schedule(Math.max(0, lockTimeMs - tools.lockTimeMs()), task);
    }
  }

  void clear() {
    if (timer != null) {
      timer.cancel();
    }
    timer = null;
    dueMs = Long.MAX_VALUE;
  }
}
