package dev.freshet.server.metrics;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** How long a scrape waits for others, so that it still answers when they are what is wrong. */
final class Deadline {
  private static final long WAIT_MS = 2_000;

  private final long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(WAIT_MS);

  long leftMs() {
    return Math.max(1, TimeUnit.NANOSECONDS.toMillis(endNanos - System.nanoTime()));
  }

  /** Empty if the future fails or is late. */
  <T> Optional<T> await(CompletableFuture<T> answer) {
    return answer
        .thenApply(Optional::of)
        .exceptionally(failure -> Optional.empty())
        .completeOnTimeout(Optional.empty(), leftMs(), TimeUnit.MILLISECONDS)
        .join();
  }
}
