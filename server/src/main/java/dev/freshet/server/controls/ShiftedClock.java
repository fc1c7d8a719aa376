package dev.freshet.server.controls;

import dev.freshet.server.runtime.Clock;
import java.util.function.LongSupplier;

/** A clock whose date is ahead of another's. Durations and timers keep that one's pace. */
final class ShiftedClock implements Clock {
  private final Clock real;
  private final LongSupplier aheadMs;

  ShiftedClock(Clock real, LongSupplier aheadMs) {
    this.real = real;
    this.aheadMs = aheadMs;
  }

  @Override
  public long wallMs() {
    return real.wallMs() + aheadMs();
  }

  @Override
  public long aheadMs() {
    return aheadMs.getAsLong();
  }

  @Override
  public long monotonicMs() {
    return real.monotonicMs();
  }

  @Override
  public Timer schedule(long delayMs, Runnable task) {
    return real.schedule(delayMs, task);
  }
}
