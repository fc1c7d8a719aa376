package dev.freshet.server.console;

/** What was written. Records are counted by their offsets, and so with transactions' markers. */
record Traffic(long records, long bytes) {
  static final Traffic NONE = new Traffic(0, 0);

  Traffic plus(Traffic other) {
    return new Traffic(records + other.records, bytes + other.bytes);
  }

  /** To two decimals. */
  static double perSecond(long count, long spanMs) {
    return Math.round(count * 100_000.0 / spanMs) / 100.0;
  }
}
