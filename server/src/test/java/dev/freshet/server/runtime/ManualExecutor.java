package dev.freshet.server.runtime;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

/** Runs tasks in order on the test's own thread, at once unless the test has stalled it. */
public final class ManualExecutor implements Executor {
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private boolean stalled;
  private boolean running;

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    drain();
  }

  public void stall() {
    stalled = true;
  }

  public void resume() {
    stalled = false;
    drain();
  }

  private void drain() {
    if (running) {
      return;
    }
    running = true;
    try {
      while (!stalled && !tasks.isEmpty()) {
        tasks.remove().run();
      }
    } finally {
      running = false;
    }
  }
}
