package dev.freshet.testkit.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the test's thread and the broker apart. Test frameworks interrupt that thread, which would
 * close any file that it is using, and its context class loader cannot see the broker.
 */
final class OwnThreads {
  private OwnThreads() {}

  static Thread start(Runnable work) {
    var thread = new Thread(null, work, "freshet-testkit", 0, false);
    thread.setContextClassLoader(OwnThreads.class.getClassLoader());
    thread.start();
    return thread;
  }

  /** Does work on a new thread, and waits. The work can ask whether its result is still wanted. */
  static <T extends @Nullable Object> T call(Function<BooleanSupplier, T> work) {
    var interrupted = new AtomicBoolean();
    var result =
        CompletableFuture.supplyAsync(
            () -> work.apply(() -> !interrupted.get()), task -> join(start(task), interrupted));
    try {
      return result.join();
    } catch (CompletionException e) {
      throw rethrown(e.getCause() == null ? e : e.getCause());
    }
  }

  static <T> void forEach(List<T> items, Consumer<T> action) {
    forEach(items, action, () -> {});
  }

  /**
   * Acts on all items side by side, waits for each, and throws what failed first.
   *
   * @param onFailure can make the other actions end sooner
   */
  static <T> void forEach(List<T> items, Consumer<T> action, Runnable onFailure) {
    if (items.size() == 1) {
      borrowCaller(() -> action.accept(items.get(0)));
      return;
    }
    var firstFailure = new CompletableFuture<Throwable>();
    List<Thread> threads = new ArrayList<>();
    for (T item : items) {
      threads.add(
          start(
              () -> {
                try {
                  action.accept(item);
                } catch (RuntimeException | Error e) {
                  firstFailure.complete(e);
                  onFailure.run();
                }
              }));
    }
    for (Thread thread : threads) {
      join(thread, new AtomicBoolean());
    }
    if (firstFailure.isDone()) {
      throw rethrown(firstFailure.join());
    }
  }

  /** For work as brief as the start of one node, beside which a new thread would count. */
  static void borrowCaller(Runnable work) {
    Thread caller = Thread.currentThread();
    ClassLoader callers = caller.getContextClassLoader();
    boolean interrupted = Thread.interrupted();
    caller.setContextClassLoader(OwnThreads.class.getClassLoader());
    try {
      work.run();
    } finally {
      caller.setContextClassLoader(callers);
      if (interrupted) {
        caller.interrupt();
      }
    }
  }

  private static void join(Thread thread, AtomicBoolean interrupted) {
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted.set(true);
      }
    }
    if (interrupted.get()) {
      Thread.currentThread().interrupt();
    }
  }

  /** The failure again, with a stack trace that shows the test's line. */
  private static RuntimeException rethrown(Throwable failure) {
    if (failure instanceof AssertionError) {
      throw new AssertionError(failure.getMessage());
    }
    return failure instanceof IllegalArgumentException
        ? new IllegalArgumentException(failure.getMessage(), failure)
        : new IllegalStateException(failure.getMessage(), failure);
  }
}
