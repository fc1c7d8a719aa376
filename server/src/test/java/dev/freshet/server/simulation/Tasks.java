package dev.freshet.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Stands in for every pool: tasks run on the test's thread, when told to, in a seeded order. */
final class Tasks implements Executor {
  private final List<Runnable> waiting = new ArrayList<>();
  private final Random random;

  Tasks(Random random) {
    this.random = random;
  }

  @Override
  public void execute(Runnable task) {
    waiting.add(task);
  }

  void runAtMost(int count) {
    for (int left = count; left > 0 && !waiting.isEmpty(); left--) {
      waiting.remove(random.nextInt(waiting.size())).run();
    }
  }

  void runAll() {
    runAtMost(100_000);
    assertThat(waiting).as("tasks that never end").isEmpty();
  }

  <T> T finish(CompletableFuture<T> future) {
    runAll();
    assertThat(future).isDone();
    return future.join();
  }
}
