package dev.freshet.server.coordinator;

import dev.freshet.server.runtime.Clock;
import java.util.List;

/** All that a {@link StateMachine} can do to the world, besides answering. */
public interface Effects<R> {
  /**
   * Applies records and queues them for the log, where they land together or not at all.
   *
   * @return false, with nothing changed, if they are too large for one batch
   */
  boolean write(List<? extends R> records);

  /** Milliseconds since the epoch, for timestamps that are stored. */
  long wallMs();

  /** Milliseconds since an arbitrary start, leaving out the time that the broker was stalled. */
  long sessionTimeMs();

  /** Runs a task like an operation, once the session time has advanced by the delay. */
  Clock.Timer schedule(long delayMs, Runnable task);
}
