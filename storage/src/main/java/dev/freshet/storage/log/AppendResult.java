package dev.freshet.storage.log;

/** What became of a valid batch. */
public sealed interface AppendResult {
  /**
   * The batch is in the log, now or because it repeats an earlier one.
   *
   * @param appendTimeMs the broker's time when it was first stored
   */
  record Stored(long baseOffset, long lastOffset, long appendTimeMs) implements AppendResult {}

  record SequenceGap(int expected, int received) implements AppendResult {}

  record StaleEpoch(short current, short received) implements AppendResult {}

  /** A transactional batch that would open a transaction, which needs its coordinator's word. */
  record Unverified() implements AppendResult {}

  /** A batch that is not transactional, from a producer whose transaction is open. */
  record InsideTransaction() implements AppendResult {}

  /** A marker from a coordinator that another has replaced. */
  record StaleCoordinator() implements AppendResult {}

  record LargerThanSegment(int segmentBytes) implements AppendResult {}
}
