package dev.freshet.server.coordinator;

import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.HeapBudget;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * What the broker lends to its coordinators.
 *
 * @param pool threads that may block
 * @param requestPath whatever can hold up a client's request or its answer, such as the event
 *     loops. Each runs a task once the work that it already had is done. While one of them keeps a
 *     task waiting, session time stands still.
 * @param onFatal told of a broken invariant
 */
public record Environment(
    Clock clock,
    Executor pool,
    List<Executor> requestPath,
    Consumer<Throwable> onFatal,
    HeapBudget heap) {

  /** Runs a task on the pool, once every part of the request path has shown that it moves. */
  void whenResponsive(Runnable task) {
    var outstanding = new AtomicInteger(requestPath.size() + 1);
    Runnable arrive =
        () -> {
          if (outstanding.decrementAndGet() == 0) {
            pool.execute(task);
          }
        };
    for (Executor part : requestPath) {
      part.execute(arrive);
    }
    arrive.run();
  }
}
