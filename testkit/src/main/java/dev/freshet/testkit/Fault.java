package dev.freshet.testkit;

import java.time.Duration;

/** Something that goes wrong with some {@link Requests}. It outlasts restarts. */
public interface Fault extends AutoCloseable {
  /** How many requests it has hit. The count stays readable after it is closed. */
  long hits();

  /** Waits until it has hit at least so many requests, or throws an {@link AssertionError}. */
  void awaitHits(long count, Duration timeout);

  default void awaitHits(long count) {
    awaitHits(count, Controls.DEFAULT_TIMEOUT);
  }

  /** Removes it. The requests that it is delaying go on at once. */
  @Override
  void close();
}
