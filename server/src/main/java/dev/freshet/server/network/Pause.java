package dev.freshet.server.network;

import dev.freshet.server.runtime.Clock;
import org.jspecify.annotations.Nullable;

/**
 * The time for which a connection that is over its quota starts no request. Its event loop owns it.
 */
final class Pause {
  private final Clock clock;
  private final Runnable onEnd;
  private Clock.@Nullable Timer timer;
  private long untilMs;

  Pause(Clock clock, Runnable onEnd) {
    this.clock = clock;
    this.onEnd = onEnd;
  }

  /** Starts it afresh, unless the duration is zero. */
  void begin(int durationMs) {
    if (durationMs > 0) {
      end();
      untilMs = clock.monotonicMs() + durationMs;
      timer = clock.schedule(durationMs + 1L, onEnd); // The clock's reading is rounded down.
    }
  }

  boolean lasts() {
    if (timer != null && clock.monotonicMs() >= untilMs) {
      timer = null;
    }
    return timer != null;
  }

  void end() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }
}
