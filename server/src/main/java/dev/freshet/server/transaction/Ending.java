package dev.freshet.server.transaction;

import dev.freshet.server.partition.Producer;

/**
 * How a transaction is to end.
 *
 * @param newEpoch whether the producer's epoch ends with it, as always in transaction version 2
 */
public record Ending(boolean commit, boolean newEpoch) {
  /** The coordinator's own abort, whose markers fence the producer in every partition. */
  static final Ending FORCED_ABORT = new Ending(false, true);

  /** Whether a producer that asks for this means the transaction that is already complete. */
  boolean repeatsEndOf(Transaction latest, Producer claimed) {
    return newEpoch
        ? latest.wasEndedFor(claimed)
        : latest.phase().isComplete() && claimed.equals(latest.producer());
  }

  /** A producer may abort without knowing whether a write of its own has begun a transaction. */
  boolean needsNoTransaction() {
    return newEpoch && !commit;
  }
}
