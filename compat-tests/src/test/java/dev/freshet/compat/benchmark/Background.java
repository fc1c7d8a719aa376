package dev.freshet.compat.benchmark;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Steps that are repeated, each on a thread of its own, while something else is measured. */
final class Background implements AutoCloseable {
  interface Step {
    /** The turn counts from zero. */
    void take(int turn) throws Exception;
  }

  private final List<Thread> threads = new ArrayList<>();
  private final CountDownLatch closed = new CountDownLatch(1);
  private final CompletableFuture<Void> failure = new CompletableFuture<>();

  void repeat(Duration pause, Step step) {
    var thread =
        new Thread(
            () -> {
              try {
                int turn = 0;
                do {
                  step.take(turn++);
                } while (!closed.await(pause.toNanos(), TimeUnit.NANOSECONDS));
              } catch (Exception | AssertionError e) {
                failure.completeExceptionally(e);
              }
            });
    threads.add(thread);
    thread.start();
  }

  /** Lets the time pass, but throws as soon as a step does. */
  void runFor(Duration time) throws InterruptedException, ExecutionException {
    try {
      failure.get(time.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException expected) {
      // No step has failed.
    }
  }

  /** Waits for the steps under way, and throws if any step has failed. */
  @Override
  public void close() throws ExecutionException {
    closed.countDown();
    try {
      for (Thread thread : threads) {
        thread.join();
      }
      runFor(Duration.ZERO);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
