package dev.freshet.server.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * A bounded pool for work that blocks. It starts a thread only when none is idle, and never
 * interrupts one, because that would close the files it is using.
 */
public final class WorkerPool implements Executor, AutoCloseable {
  private static final long IDLE_SECONDS = 30;

  private final ThreadPoolExecutor threads;

  /** Whatever a task throws is a broken invariant, and goes to {@code onFatal}. */
  public WorkerPool(String name, int maxThreads, Consumer<Throwable> onFatal) {
    AtomicInteger started = new AtomicInteger();
    HandOffQueue queue = new HandOffQueue();
    threads =
        new ThreadPoolExecutor(
            1,
            maxThreads,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            queue,
            task -> {
              Thread thread = new Thread(task, name + "-" + started.incrementAndGet());
              thread.setUncaughtExceptionHandler((failed, cause) -> onFatal.accept(cause));
              return thread;
            },
            (task, pool) -> {
              if (!pool.isShutdown()) {
                queue.offerOrQueue(task);
              }
            });
  }

  /** Runs a task, or drops it if the pool is closed. */
  @Override
  public void execute(Runnable task) {
    threads.execute(task);
  }

  /** Applies an action to all items, side by side, and waits until it is done. */
  public <T> void forEach(List<T> items, int parallelism, Consumer<T> action) {
    AtomicInteger next = new AtomicInteger();
    Runnable work =
        () -> {
          for (int index = next.getAndIncrement();
              index < items.size();
              index = next.getAndIncrement()) {
            action.accept(items.get(index));
          }
        };
    List<CompletableFuture<Void>> helpers = new ArrayList<>();
    for (int count = 1; count < Math.min(parallelism, items.size()); count++) {
      helpers.add(CompletableFuture.runAsync(work, this));
    }
    work.run();
    helpers.forEach(CompletableFuture::join);
  }

  /** Waits for the tasks that were already accepted. */
  @Override
  public void close() {
    threads.shutdown();
    try {
      threads.awaitTermination(Long.MAX_VALUE, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
