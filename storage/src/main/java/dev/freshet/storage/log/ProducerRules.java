package dev.freshet.storage.log;

import static java.util.Objects.requireNonNull;

import dev.freshet.storage.batch.Marker;
import dev.freshet.storage.batch.RecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a producer's batch is next in line, given what the log remembers of the producer.
 */
final class ProducerRules {
  private ProducerRules() {}

  /**
   * The answer to a batch that must not be appended; null if it may be.
   *
   * @param state null if the producer is new to the log, or has expired
   * @param neverWritten on such a log nothing can have expired, so every producer starts at 0, or
   *     its second batch could overtake a first that was refused
   */
  static @Nullable AppendResult check(
      RecordBatch batch, Origin origin, @Nullable ProducerState state, boolean neverWritten) {
    if (state != null && batch.producerEpoch() < state.epoch()) {
      return new AppendResult.StaleEpoch(state.epoch(), batch.producerEpoch());
    }
    if (batch.isControl()) {
      return state == null ? null : checkMarker(batch, origin, state);
    }
    if (!origin.client()) {
      return null;
    }
    AppendResult repeated = state == null ? null : findRepeated(batch, state);
    if (repeated != null) {
      return repeated;
    }
    if (!fitsTransaction(batch, origin, state)) {
      return batch.isTransactional()
          ? new AppendResult.Unverified()
          : new AppendResult.InsideTransaction();
    }
    if (state == null) {
      return neverWritten || (batch.isTransactional() && origin.transactionV2())
          ? requireSequence(0, batch)
          : null;
    }
    boolean sameEpoch = batch.producerEpoch() == state.epoch();
    return requireSequence(
        sameEpoch ? (state.last().lastSequence() + 1) & Integer.MAX_VALUE : 0, batch);
  }

  private static @Nullable AppendResult checkMarker(
      RecordBatch batch, Origin origin, ProducerState state) {
    // Such a marker is a late copy of the one that ended the transaction before the open one.
    if (origin.transactionV2()
        && state.isInTransaction()
        && batch.producerEpoch() == state.epoch()
        && state.epoch() < Short.MAX_VALUE) {
      return new AppendResult.StaleEpoch(state.epoch(), batch.producerEpoch());
    }
    int coordinatorEpoch = requireNonNull(Marker.in(batch)).coordinatorEpoch();
    return coordinatorEpoch < state.coordinatorEpoch() ? new AppendResult.StaleCoordinator() : null;
  }

  private static @Nullable AppendResult findRepeated(RecordBatch batch, ProducerState state) {
    if (batch.producerEpoch() == state.epoch()) {
      for (ProducerState.Batch stored : state.batches()) {
        if (stored.isRepeatedBy(batch)) {
          long lastOffset = stored.lastOffset();
          return new AppendResult.Stored(
              lastOffset - stored.offsetDelta(), lastOffset, stored.appendTimeMs());
        }
      }
    }
    return null;
  }

  /** A transactional batch that no marker will ever follow would hold readers back for good. */
  private static boolean fitsTransaction(
      RecordBatch batch, Origin origin, @Nullable ProducerState state) {
    boolean open = state != null && state.isInTransaction();
    if (!batch.isTransactional()) {
      return !open;
    }
    return (state != null && open && batch.producerEpoch() == state.epoch())
        || origin.verifiedAtOffset() > (state == null ? -1 : state.markerOffset());
  }

  private static @Nullable AppendResult requireSequence(int expected, RecordBatch batch) {
    return batch.baseSequence() == expected
        ? null
        : new AppendResult.SequenceGap(expected, batch.baseSequence());
  }
}
