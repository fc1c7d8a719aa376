package dev.freshet.server.coordinator;

import dev.freshet.server.runtime.Clock;
import java.util.function.ObjIntConsumer;

/**
 * Visits the state of every partition at intervals, loading it if need be. Its monitor guards its
 * timer.
 */
public final class Round<S extends StateMachine<?>> {
  private final Coordinator<?, S> coordinator;
  private final Clock clock;
  private final ObjIntConsumer<S> visitor;
  private Clock.Timer timer = () -> {};
  private boolean stopped;

  public Round(Coordinator<?, S> coordinator, Clock clock, ObjIntConsumer<S> visitor) {
    this.coordinator = coordinator;
    this.clock = clock;
    this.visitor = visitor;
  }

  /** An interval counts from the end of one round to the start of the next. */
  public synchronized void repeat(long delayMs, long intervalMs) {
    if (!stopped) {
      timer =
          clock.schedule(
              delayMs,
              () -> coordinator.visitInTurn(visitor, () -> repeat(intervalMs, intervalMs)));
    }
  }

  public synchronized void stop() {
    stopped = true;
    timer.cancel();
  }
}
