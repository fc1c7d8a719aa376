package dev.freshet.server.network;

import dev.freshet.server.runtime.Clock;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the memory that connections hold between them: input that has not been handled, requests
 * that await their answers, and answers that have not been sent. Safe for any thread.
 *
 * <p>Past the limit, large frames wait, but for the one that has the {@link Overdraft}, and so does
 * any connection with answers outstanding. While that lasts, connections that hold memory and get
 * nowhere are closed, so a client that stalls cannot make others wait for long. Past twice the
 * limit, a connection that takes more is closed.
 */
final class MemoryBudget {
  static final long PATIENCE_MS = 2000;

  private final long limitBytes;
  private final long heapWeight;
  private final Clock clock;
  private final Runnable shedStalled;
  private final Overdraft overdraft = new Overdraft();
  private final AtomicLong heldBytes = new AtomicLong();
  private final Set<Runnable> waiting = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean sweepScheduled = new AtomicBoolean();

  MemoryBudget(long limitBytes, Clock clock, Runnable shedStalled) {
    this.limitBytes = limitBytes;
    this.heapWeight = Math.max(1, limitBytes / (Runtime.getRuntime().maxMemory() / 4));
    this.clock = clock;
    this.shedStalled = shedStalled;
  }

  Overdraft overdraft() {
    return overdraft;
  }

  /**
   * How many times a byte on the heap counts. Most of what is held is direct memory, so the limit
   * may be far above what a small heap can take of decoded requests.
   */
  long heapWeight() {
    return heapWeight;
  }

  boolean hasRoomFor(long sizeBytes) {
    return heldBytes.get() + sizeBytes <= limitBytes;
  }

  boolean isPastTwiceTheLimit() {
    return heldBytes.get() / 2 > limitBytes;
  }

  boolean isUnderPressure() {
    return !hasRoomFor(0) || !waiting.isEmpty();
  }

  /** Adds to what is held or, if negative, gives back. */
  void change(long deltaBytes) {
    long held = heldBytes.addAndGet(deltaBytes);
    if (held > limitBytes) {
      scheduleSweep();
    } else if (deltaBytes < 0 && !waiting.isEmpty()) {
      wakeAll();
    }
  }

  /** Runs an action once, when memory has been given back or after a while at the latest. */
  void await(Runnable wake) {
    waiting.add(wake);
    scheduleSweep();
  }

  private void wakeAll() {
    for (Runnable wake : List.copyOf(waiting)) {
      if (waiting.remove(wake)) {
        wake.run();
      }
    }
  }

  private void scheduleSweep() {
    if (sweepScheduled.compareAndSet(false, true)) {
      clock.schedule(PATIENCE_MS / 4, this::sweep);
    }
  }

  private void sweep() {
    sweepScheduled.set(false);
    if (isUnderPressure()) {
      wakeAll(); // Those who still lack memory wait again before their loops come to the shedding.
      shedStalled.run();
      scheduleSweep();
    }
  }
}
