package dev.freshet.server.runtime;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs tasks one at a time, in order, on the threads of a pool. Each task sees what earlier ones
 * wrote, so the executor can own state as a thread would, at no cost while it is idle.
 */
public final class SerialExecutor implements Executor {
  /** After this many tasks the thread goes back to the pool, so that others get their turn. */
  private static final int TASKS_PER_TURN = 64;

  private final Executor pool;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean scheduled = new AtomicBoolean();

  public SerialExecutor(Executor pool) {
    this.pool = pool;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    schedule();
  }

  private void schedule() {
    if (!tasks.isEmpty() && scheduled.compareAndSet(false, true)) {
      pool.execute(this::takeTurn);
    }
  }

  private void takeTurn() {
    try {
      Runnable task;
      for (int i = 0; i < TASKS_PER_TURN && (task = tasks.poll()) != null; i++) {
        task.run();
      }
    } finally {
      scheduled.set(false);
      schedule();
    }
  }
}
