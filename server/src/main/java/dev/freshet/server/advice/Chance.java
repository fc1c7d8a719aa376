package dev.freshet.server.advice;

/** Tells a pattern from luck. */
final class Chance {
  /** Small enough that thousands of partitions, each judged daily, raise no false alarm. */
  static final double NEGLIGIBLE = 1e-9;

  private Chance() {}

  /**
   * Chernoff's bound on the chance that at least this share of the trials hit, if each does with
   * the expected probability.
   */
  static double ofAtLeast(double share, long trials, double expected) {
    if (share <= expected) {
      return 1;
    }
    double misses = share >= 1 ? 0 : (1 - share) * Math.log((1 - share) / (1 - expected));
    return Math.exp(-trials * (share * Math.log(share / expected) + misses));
  }
}
