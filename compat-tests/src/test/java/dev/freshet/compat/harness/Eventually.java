package dev.freshet.compat.harness;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.awaitility.core.ThrowingRunnable;

/** Waits for something that a broker does in its own time, patiently enough for a busy machine. */
public final class Eventually {
  public static final Duration PATIENCE = Duration.ofSeconds(90);

  private Eventually() {}

  /** Repeats assertions in the calling thread until they pass. */
  public static void holds(ThrowingRunnable assertions) {
    holdsWithin(PATIENCE, assertions);
  }

  static void holdsWithin(Duration patience, ThrowingRunnable assertions) {
    await()
        .atMost(patience)
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .untilAsserted(assertions);
  }
}
