package dev.freshet.server.meter;

import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;

/** A histogram of durations, with fixed buckets. Safe for any thread, and it never allocates. */
public final class Latencies {
  private static final long[] BOUNDS_MICROS = {
    100, 250, 1_000, 2_500, 10_000, 25_000, 100_000, 250_000, 1_000_000, 2_500_000, 10_000_000
  };

  private final LongAdder[] buckets = new LongAdder[BOUNDS_MICROS.length + 1];
  private final LongAdder totalNanos = new LongAdder();

  public Latencies() {
    for (int index = 0; index < buckets.length; index++) {
      buckets[index] = new LongAdder();
    }
  }

  public void add(long nanos) {
    int index = 0;
    while (index < BOUNDS_MICROS.length && nanos > 1000 * BOUNDS_MICROS[index]) {
      index++;
    }
    buckets[index].increment();
    totalNanos.add(nanos);
  }

  /** The upper bound of each bucket; the last is infinite. */
  public static double[] boundsSeconds() {
    double[] bounds = new double[BOUNDS_MICROS.length + 1];
    Arrays.setAll(
        bounds,
        index ->
            index < BOUNDS_MICROS.length ? BOUNDS_MICROS[index] / 1e6 : Double.POSITIVE_INFINITY);
    return bounds;
  }

  /** Each bucket's own count, without those below it. */
  public long[] counts() {
    return Arrays.stream(buckets).mapToLong(LongAdder::sum).toArray();
  }

  public double totalSeconds() {
    return totalNanos.sum() / 1e9;
  }
}
