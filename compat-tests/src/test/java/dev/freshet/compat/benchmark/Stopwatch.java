package dev.freshet.compat.benchmark;

import java.time.Duration;

/** The time since it was made. */
final class Stopwatch {
  private final long startNanos = System.nanoTime();

  long nanos() {
    return System.nanoTime() - startNanos;
  }

  double millis() {
    return nanos() / 1e6;
  }

  double seconds() {
    return nanos() / 1e9;
  }

  boolean isWithin(Duration time) {
    return nanos() < time.toNanos();
  }
}
