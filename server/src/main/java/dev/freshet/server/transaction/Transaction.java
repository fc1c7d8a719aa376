package dev.freshet.server.transaction;

import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.Producer;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;

/**
 * All that is stored about a transactional id: who holds it, and its current or latest transaction.
 *
 * @param previousProducerId the id that it had before its epochs ran out, or -1
 * @param nextProducerId the id that it gets once the markers are written, or -1 to keep this one
 * @param startedMs when the transaction began, or -1
 * @param transactionV2 whether the transaction ends, or ended, with a new epoch
 * @param renewed whether the producer of the epoch before asked for this one, and so may ask again
 */
public record Transaction(
    Producer producer,
    long previousProducerId,
    long nextProducerId,
    int timeoutMs,
    Phase phase,
    Set<PartitionRef> partitions,
    long updatedMs,
    long startedMs,
    boolean transactionV2,
    boolean renewed) {
  static final long NONE = -1;

  /** The last epoch that a client gets. The one above is kept for the markers that end it. */
  static final short LAST_EPOCH = Short.MAX_VALUE - 1;

  /** An id that was just granted to a producer. */
  static Transaction empty(
      Producer producer, long previousProducerId, int timeoutMs, boolean renewed, long nowMs) {
    return new Transaction(
        producer,
        previousProducerId,
        NONE,
        timeoutMs,
        Phase.EMPTY,
        Set.of(),
        nowMs,
        NONE,
        false,
        renewed);
  }

  /** With more partitions, and open if it was not. */
  Transaction including(Set<PartitionRef> added, boolean inV2, long nowMs) {
    Set<PartitionRef> all = new LinkedHashSet<>(partitions);
    all.addAll(added);
    long sinceMs = phase == Phase.ONGOING ? startedMs : nowMs;
    return new Transaction(
        producer,
        previousProducerId,
        NONE,
        timeoutMs,
        Phase.ONGOING,
        all,
        nowMs,
        sinceMs,
        inV2,
        false);
  }

  Transaction prepared(boolean commit, boolean newEpoch, long newProducerId, long nowMs) {
    return new Transaction(
        newEpoch ? nextEpoch() : producer,
        previousProducerId,
        newProducerId,
        timeoutMs,
        commit ? Phase.PREPARE_COMMIT : Phase.PREPARE_ABORT,
        partitions,
        nowMs,
        phase == Phase.ONGOING ? startedMs : nowMs,
        newEpoch,
        false);
  }

  Transaction completed(long nowMs) {
    return new Transaction(
        successor(),
        nextProducerId == NONE ? previousProducerId : producer.id(),
        NONE,
        timeoutMs,
        phase == Phase.PREPARE_COMMIT ? Phase.COMPLETE_COMMIT : Phase.COMPLETE_ABORT,
        Set.of(),
        nowMs,
        startedMs,
        transactionV2,
        false);
  }

  Transaction withPartitions(Set<PartitionRef> others) {
    return new Transaction(
        producer,
        previousProducerId,
        nextProducerId,
        timeoutMs,
        phase,
        others,
        updatedMs,
        startedMs,
        transactionV2,
        renewed);
  }

  /** Whether this is that open transaction, at most with more partitions. */
  boolean isStill(Transaction open) {
    return phase == Phase.ONGOING && producer.equals(open.producer) && startedMs == open.startedMs;
  }

  /** Who holds the id once a prepared transaction is complete. */
  Producer successor() {
    return nextProducerId == NONE ? producer : new Producer(nextProducerId, (short) 0);
  }

  Producer nextEpoch() {
    return new Producer(producer.id(), (short) (producer.epoch() + 1));
  }

  boolean isExhausted() {
    return producer.epoch() >= LAST_EPOCH;
  }

  /** Whether the last transaction was that producer's, and its end gave the current epoch. */
  boolean wasEndedFor(Producer earlier) {
    return phase.isComplete() && transactionV2 && follows(earlier);
  }

  /** Whether that producer asked for the current epoch, which has not been used yet. */
  boolean wasRenewedFor(Producer earlier) {
    return renewed && follows(earlier);
  }

  /** NONE if the producer holds the id, or else why it cannot use it. */
  Errors check(Producer claimed) {
    if (claimed.id() != producer.id()) {
      return Errors.INVALID_PRODUCER_ID_MAPPING;
    }
    return claimed.epoch() == producer.epoch() ? Errors.NONE : Errors.PRODUCER_FENCED;
  }

  private boolean follows(Producer earlier) {
    return producer.epoch() == 0
        ? previousProducerId != NONE
            && earlier.id() == previousProducerId
            && earlier.epoch() == LAST_EPOCH
        : earlier.id() == producer.id() && earlier.epoch() == producer.epoch() - 1;
  }
}
