package dev.freshet.server.replication;

import dev.freshet.server.runtime.Clock;
import java.util.function.LongSupplier;

/**
 * Holds a flow of bytes to a rate. Bytes are paid for after they have moved, and the flow waits
 * until that debt is gone. The monitor guards it.
 */
public final class Throttle {
  private final LongSupplier bytesPerSecond;
  private final Clock clock;
  private double debtBytes;
  private long paidUntilMs;

  public Throttle(LongSupplier bytesPerSecond, Clock clock) {
    this.bytesPerSecond = bytesPerSecond;
    this.clock = clock;
    paidUntilMs = clock.monotonicMs();
  }

  public synchronized boolean isOpen() {
    payOff();
    return debtBytes <= 0;
  }

  public synchronized void charge(long sizeBytes) {
    payOff();
    debtBytes += (double) sizeBytes;
  }

  /** Up to a second's worth is kept as credit, since the flow does not resume at once. */
  private void payOff() {
    long nowMs = clock.monotonicMs();
    double rate = (double) bytesPerSecond.getAsLong();
    debtBytes = Math.max(-rate, debtBytes - rate * (double) (nowMs - paidUntilMs) / 1000);
    paidUntilMs = nowMs;
  }
}
