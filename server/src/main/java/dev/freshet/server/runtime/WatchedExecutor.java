package dev.freshet.server.runtime;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** Passes tasks on to a pool, and lets others wait for those that are under way. */
public final class WatchedExecutor implements Executor {
  private final Executor pool;
  private final Set<CompletableFuture<Void>> running = ConcurrentHashMap.newKeySet();

  public WatchedExecutor(Executor pool) {
    this.pool = pool;
  }

  @Override
  @SuppressWarnings("CollectionUndefinedEquality") // Identity is what tells the tasks apart.
  public void execute(Runnable task) {
    pool.execute(
        () -> {
          var done = new CompletableFuture<Void>();
          running.add(done);
          try {
            task.run();
          } finally {
            running.remove(done);
            done.complete(null);
          }
        });
  }

  /** Runs a short action once the tasks that are running now have ended. */
  public void afterRunningTasks(Runnable action) {
    var unused =
        CompletableFuture.allOf(running.toArray(new CompletableFuture<?>[0])).thenRun(action);
  }
}
