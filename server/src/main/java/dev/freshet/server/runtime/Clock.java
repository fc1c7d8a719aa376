package dev.freshet.server.runtime;

/** The broker's only source of time. Tests substitute one that moves when told to. */
public interface Clock {
  /** Milliseconds since the epoch, for timestamps that are stored or shown. It can jump. */
  long wallMs();

  /**
   * How far a test has moved {@link #wallMs} ahead of the clocks by which clients stamp records.
   */
  default long aheadMs() {
    return 0;
  }

  /** Milliseconds since an arbitrary start, for durations. It never goes back. */
  long monotonicMs();

  /** Runs a task once after a delay. All tasks share one thread, so a task must not block. */
  Timer schedule(long delayMs, Runnable task);

  /** A scheduled task. */
  interface Timer {
    /** Keeps the task from running, unless it has begun. */
    void cancel();
  }
}
