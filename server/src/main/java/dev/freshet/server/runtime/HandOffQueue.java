package dev.freshet.server.runtime;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The queue of a {@link WorkerPool}. It accepts an offer only for a thread that is waiting, so that
 * the pool grows before it queues, and picks the one that has waited least. If they took turns, a
 * trickle of work would keep every thread of a past burst alive.
 */
final class HandOffQueue extends LinkedBlockingQueue<Runnable> {
  /** Its monitor also sees to it that no task is queued while a thread waits. */
  private final Deque<CompletableFuture<Runnable>> idle = new ArrayDeque<>();

  @Override
  public boolean offer(Runnable task) {
    CompletableFuture<Runnable> latest;
    synchronized (idle) {
      latest = idle.pollLast();
    }
    return latest != null && latest.complete(task);
  }

  /** For a pool that cannot grow. */
  void offerOrQueue(Runnable task) {
    synchronized (idle) {
      if (!offer(task)) {
        super.offer(task);
      }
    }
  }

  @Override
  public Runnable take() throws InterruptedException {
    Runnable task;
    do {
      task = poll(1, TimeUnit.DAYS);
    } while (task == null);
    return task;
  }

  @Override
  public @Nullable Runnable poll(long timeout, TimeUnit unit) throws InterruptedException {
    var handed = new CompletableFuture<Runnable>();
    synchronized (idle) {
      Runnable queued = poll();
      if (queued != null) {
        return queued;
      }
      idle.addLast(handed);
    }
    try {
      return handed.get(timeout, unit);
    } catch (TimeoutException | ExecutionException e) {
      return withdraw(handed) ? null : handed.join();
    } catch (InterruptedException e) {
      if (withdraw(handed)) {
        throw e;
      }
      return handed.join(); // A pool interrupts only to make an idle thread look at its state.
    }
  }

  /** False if a task is already on its way. */
  private boolean withdraw(CompletableFuture<Runnable> handed) {
    synchronized (idle) {
      return idle.removeIf(each -> each == handed);
    }
  }
}
