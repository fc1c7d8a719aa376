package dev.freshet.storage.log;

import dev.freshet.storage.batch.RecordBatch;
import java.util.ArrayList;
import java.util.List;

/**
 * What a log remembers of one producer. Times are the broker's, so that old records do not age
 * their producer.
 *
 * @param batches its latest batches in the current epoch, oldest first
 * @param lastTimestamp that of its latest batch, which all replicas agree on. Snapshots do not keep
 *     it, so after a restart it may be the broker's time
 * @param transactionOffset where its open transaction begins, or -1
 * @param markerOffset where its latest marker is, or -1 if it has had none since the log was opened
 * @param coordinatorEpoch that of its latest marker, or -1
 */
public record ProducerState(
    long producerId,
    short epoch,
    List<Batch> batches,
    long lastUsedMs,
    long lastTimestamp,
    long transactionOffset,
    long markerOffset,
    int coordinatorEpoch) {

  /** One stored batch. */
  public record Batch(int lastSequence, long lastOffset, int offsetDelta, long appendTimeMs) {
    /** Stands for the last batch of an epoch that has none. */
    static final Batch NONE = new Batch(-1, -1, 0, -1);

    boolean isRepeatedBy(RecordBatch batch) {
      return lastSequence == batch.lastSequence() && offsetDelta == batch.lastOffsetDelta();
    }
  }

  static ProducerState unknown(long producerId) {
    return new ProducerState(producerId, (short) -1, List.of(), -1, -1, -1, -1, -1);
  }

  public Batch last() {
    return batches.isEmpty() ? Batch.NONE : batches.get(batches.size() - 1);
  }

  public boolean isInTransaction() {
    return transactionOffset >= 0;
  }

  /** After a batch of data; a coordinator's has no sequence, and is not remembered. */
  ProducerState with(
      short nextEpoch,
      Batch next,
      long timestamp,
      long nextTransactionOffset,
      int nextCoordinatorEpoch,
      int maxBatches) {
    List<Batch> kept = new ArrayList<>(batches.size() + 1);
    if (next.lastSequence() >= 0) {
      if (nextEpoch == epoch) {
        kept.addAll(batches.subList(Math.max(0, batches.size() + 1 - maxBatches), batches.size()));
      }
      kept.add(next);
    }
    return new ProducerState(
        producerId,
        nextEpoch,
        kept,
        next.appendTimeMs(),
        timestamp,
        nextTransactionOffset,
        markerOffset,
        nextCoordinatorEpoch);
  }

  ProducerState afterMarker(RecordBatch batch, int markersEpoch, long nowMs) {
    short nextEpoch = batch.producerEpoch();
    return new ProducerState(
        producerId,
        nextEpoch,
        nextEpoch == epoch ? batches : List.of(),
        nowMs,
        batch.maxTimestamp(),
        -1,
        batch.baseOffset(),
        markersEpoch);
  }
}
