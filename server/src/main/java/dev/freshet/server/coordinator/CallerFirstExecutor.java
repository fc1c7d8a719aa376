package dev.freshet.server.coordinator;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Lends the calling thread to a {@link SerialExecutor} for one turn, which spares an offset commit
 * the hop to another thread. Work that outlasts the turn goes to the pool, so that an event loop is
 * not kept by the requests of other loops.
 */
final class CallerFirstExecutor implements Executor {
  private final Executor pool;
  private final AtomicBoolean lent = new AtomicBoolean();

  CallerFirstExecutor(Executor pool) {
    this.pool = pool;
  }

  @Override
  public void execute(Runnable turn) {
    if (!lent.compareAndSet(false, true)) {
      pool.execute(turn);
      return;
    }
    try {
      turn.run();
    } finally {
      lent.set(false);
    }
  }
}
