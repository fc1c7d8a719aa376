package dev.freshet.server.group.registry;

import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.runtime.Clock;

/**
 * The time that a member may stay silent. A renewal only notes the new end, and the timer finds out
 * when it is due that it has longer to run. Owned by the executor of the member's group.
 */
public final class Session {
  /** In session time. */
  private long endMs;

  /** When the timer is due, which is never after the end. */
  private long checkMs = Long.MAX_VALUE;

  private Clock.Timer timer = () -> {};
  private Runnable onEnd = () -> {};

  /** Starts it afresh, even if it has ended. */
  public void renew(Effects<?> effects, int timeoutMs, Runnable onEnd) {
    this.onEnd = onEnd;
    endMs = effects.sessionTimeMs() + timeoutMs;
    if (endMs < checkMs) {
      checkAfter(effects, Math.max(timeoutMs, 1));
    }
  }

  /** Takes time off it, and returns what is left, or {@link Long#MAX_VALUE} if that ends it. */
  public long shorten(Effects<?> effects, long byMs) {
    endMs -= byMs;
    return check(effects);
  }

  public void cancel() {
    timer.cancel();
    checkMs = Long.MAX_VALUE;
  }

  private long check(Effects<?> effects) {
    long leftMs = endMs - effects.sessionTimeMs();
    if (leftMs > 0) {
      checkAfter(effects, leftMs);
      return leftMs;
    }
    cancel();
    onEnd.run();
    return Long.MAX_VALUE;
  }

  private void checkAfter(Effects<?> effects, long delayMs) {
    timer.cancel();
    checkMs = endMs;
    timer = effects.schedule(delayMs, () -> check(effects));
  }
}
