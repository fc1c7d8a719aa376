package dev.freshet.server.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

final class WatchedExecutorTest {
  private final WatchedExecutor executor = new WatchedExecutor(Runnable::run);
  private final List<String> events = new ArrayList<>();

  @Test
  void anActionWaitsForARunningTaskAndForNothingElse() {
    executor.execute(
        () -> {
          executor.afterRunningTasks(() -> events.add("waited"));
          events.add("task");
        });
    executor.afterRunningTasks(() -> events.add("idle"));

    assertThat(events).containsExactly("task", "waited", "idle");
  }
}
