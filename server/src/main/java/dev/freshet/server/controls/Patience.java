package dev.freshet.server.controls;

import dev.freshet.server.controls.ControlException.Reason;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Keeps the calling thread waiting, for a limited and real time. One thread uses it. */
final class Patience {
  /** For what a healthy cluster does at once, or after an election. */
  private static final Duration USUAL = Duration.ofSeconds(20);

  private static final long FIRST_PAUSE_NANOS = 500_000;
  private static final long LONGEST_PAUSE_NANOS = 20_000_000;

  private final long startNanos = System.nanoTime();
  private final long limitNanos;
  private long pauseNanos = FIRST_PAUSE_NANOS;

  Patience() {
    this(USUAL);
  }

  Patience(Duration limit) {
    limitNanos = TimeUnit.NANOSECONDS.convert(limit);
  }

  /** Lets a moment pass, a longer one each time; false if the time is up. */
  boolean pause() {
    long leftNanos = limitNanos - (System.nanoTime() - startNanos);
    if (leftNanos <= 0) {
      return false;
    }
    LockSupport.parkNanos(Math.min(pauseNanos, leftNanos));
    if (Thread.currentThread().isInterrupted()) {
      throw interrupted();
    }
    pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
    return true;
  }

  /** Waits for what is about to happen by itself. */
  static void until(BooleanSupplier condition, String otherwise) {
    Patience patience = new Patience();
    while (!condition.getAsBoolean()) {
      if (!patience.pause()) {
        throw ControlException.unavailable(otherwise);
      }
    }
  }

  /** Repeats an attempt for as long as a leader is missing or loading. */
  static <T> T retrying(Supplier<T> attempt) {
    Patience patience = new Patience();
    while (true) {
      try {
        return attempt.get();
      } catch (ControlException e) {
        if (e.reason() != Reason.UNAVAILABLE || !patience.pause()) {
          throw e;
        }
      }
    }
  }

  /** The result of something that a broker was asked. */
  static <T> T resultOf(CompletableFuture<T> future) {
    try {
      return future.get(USUAL.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw new ControlException("The broker failed: " + e.getCause(), e);
    } catch (TimeoutException e) {
      throw new ControlException("The broker gave no answer in " + USUAL.toSeconds() + " s.", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw interrupted();
    }
  }

  private static ControlException interrupted() {
    return new ControlException(Reason.TIMED_OUT, "The waiting thread was interrupted.");
  }
}
