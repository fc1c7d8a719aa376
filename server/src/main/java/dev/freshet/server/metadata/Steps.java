package dev.freshet.server.metadata;

import dev.freshet.server.runtime.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one thing that the controller is waiting for. Beginning another step voids whatever the last
 * may still bring. The controller's executor owns it.
 */
final class Steps {
  private static final long AFTER_FAILURE_MS = 50;
  private static final long AFTER_SILENCE_MS = 1000;

  private final Executor executor;

  /** Null on a single node, whose log answers at once and for good. */
  private final @Nullable Clock clock;

  private long step;
  private Clock.@Nullable Timer timer;
  private @Nullable Runnable repeat;

  Steps(Executor executor, @Nullable Clock clock) {
    this.executor = executor;
    this.clock = clock;
  }

  /** Ends the current step. */
  void cancel() {
    step++;
    repeat = null;
    stopTimer();
  }

  /** Calls the log until it answers, so the call must be safe to repeat. */
  <R> void call(Supplier<CompletableFuture<R>> call, Consumer<R> then, Consumer<Throwable> failed) {
    cancel();
    long mine = step;
    repeat =
        () -> {
          setTimer(AFTER_SILENCE_MS, this::repeatNow);
          var unused =
              call.get()
                  .whenCompleteAsync(
                      (answer, failure) -> {
                        if (step != mine) {
                          return;
                        }
                        if (failure == null) {
                          run(mine, () -> then.accept(answer));
                        } else if (clock == null) {
                          run(mine, () -> failed.accept(failure));
                        } else {
                          setTimer(AFTER_FAILURE_MS, this::repeatNow);
                        }
                      },
                      executor);
        };
    repeatNow();
  }

  /** Repeats a call that has not been answered, if there is one. */
  void repeatNow() {
    if (repeat != null) {
      repeat.run();
    }
  }

  void await(CompletableFuture<?> event, Runnable then) {
    cancel();
    long mine = step;
    var unused = event.thenRun(() -> run(mine, then));
  }

  void pause(long delayMs, Runnable then) {
    cancel();
    setTimer(delayMs, then);
  }

  private void setTimer(long delayMs, Runnable then) {
    stopTimer();
    long mine = step;
    if (clock != null) {
      timer = clock.schedule(delayMs, () -> executor.execute(() -> runIfCurrent(mine, then)));
    }
  }

  private void stopTimer() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }

  /** In a task of its own, since a future would swallow what it throws. */
  private void run(long mine, Runnable then) {
    executor.execute(() -> runIfCurrent(mine, then));
  }

  private void runIfCurrent(long mine, Runnable then) {
    if (step == mine) {
      then.run();
    }
  }
}
