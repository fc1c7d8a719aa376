package dev.freshet.server.controls;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.runtime.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A fault that was injected. All brokers share it, and so its count. Safe for any thread. */
public final class ActiveFault implements AutoCloseable {
  private final long id;
  private final Fault fault;
  private final Consumer<ActiveFault> onRemoved;
  private final AtomicLong hits = new AtomicLong();

  /** The requests that it is holding up, guarded by the monitor. */
  private final Set<Delay> delays = new HashSet<>();

  private volatile boolean removed;

  /** How it ended, for a request that was hit just before. Guarded by the monitor. */
  private boolean carriesOutDelayed;

  ActiveFault(long id, Fault fault, Consumer<ActiveFault> onRemoved) {
    this.id = id;
    this.fault = fault;
    this.onRemoved = onRemoved;
  }

  /** Tells it from every other fault of these controls. */
  public long id() {
    return id;
  }

  public Fault fault() {
    return fault;
  }

  /** How many requests it has hit. The count stays readable after its removal. */
  public long hits() {
    return hits.get();
  }

  /** Whether it can still hit: it is neither removed nor used up. */
  public boolean isArmed() {
    return !removed && hits.get() < limit();
  }

  /** Ends it. The requests that it is delaying go on at once. */
  public void remove() {
    end(true);
  }

  /** As {@link #remove}. */
  @Override
  public void close() {
    remove();
  }

  /** Counts a hit, unless none is left. */
  boolean tryHit() {
    long limit = limit();
    return !removed && hits.getAndUpdate(count -> Math.min(count + 1, limit)) < limit;
  }

  /** Completes when a request's delay is over, with whether it is still to be carried out. */
  synchronized CompletableFuture<Boolean> delay(Clock clock) {
    if (removed) {
      return CompletableFuture.completedFuture(carriesOutDelayed);
    }
    Delay delay = new Delay();
    delays.add(delay);
    delay.timer = clock.schedule(requireNonNull(fault.delay()).toMillis(), () -> delay.end(true));
    return delay.over;
  }

  void end(boolean carryOutDelayed) {
    List<Delay> held;
    synchronized (this) {
      removed = true;
      carriesOutDelayed = carryOutDelayed;
      held = List.copyOf(delays);
    }
    onRemoved.accept(this);
    held.forEach(delay -> delay.end(carryOutDelayed));
  }

  private long limit() {
    Integer times = fault.times();
    return times == null ? Long.MAX_VALUE : times;
  }

  private final class Delay {
    final CompletableFuture<Boolean> over = new CompletableFuture<>();
    Clock.Timer timer = () -> {};

    void end(boolean carryOut) {
      synchronized (ActiveFault.this) {
        delays.remove(this);
        timer.cancel();
      }
      over.complete(carryOut);
    }
  }
}
