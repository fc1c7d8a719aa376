package dev.freshet.server.replication;

import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.ManualClock;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/** The threads and timers of one simulated process, which can be paused or ended. */
final class Scheduler implements Clock, Executor {
  private final ManualClock clock;
  private final Random random;
  private final List<Runnable> held = new ArrayList<>();
  private boolean paused;
  private boolean ended;

  Scheduler(ManualClock clock, Random random) {
    this.clock = clock;
    this.random = random;
  }

  @Override
  public long wallMs() {
    return clock.wallMs();
  }

  @Override
  public long monotonicMs() {
    return clock.monotonicMs();
  }

  @Override
  public Timer schedule(long delayMs, Runnable task) {
    var cancelled = new AtomicBoolean();
    Timer timer =
        clock.schedule(
            delayMs,
            () ->
                run(
                    () -> {
                      if (!cancelled.get()) {
                        task.run();
                      }
                    }));
    return () -> {
      cancelled.set(true);
      timer.cancel();
    };
  }

  /** Tasks overtake each other, and now and then one is late. */
  @Override
  public void execute(Runnable task) {
    clock.schedule(
        random.nextInt(100) == 0 ? random.nextInt(50) : random.nextInt(2), () -> run(task));
  }

  private void run(Runnable task) {
    if (paused) {
      held.add(task);
    } else if (!ended) {
      task.run();
    }
  }

  void pause() {
    paused = true;
  }

  void resume() {
    paused = false;
    held.forEach(this::execute);
    held.clear();
  }

  void end() {
    ended = true;
  }
}
