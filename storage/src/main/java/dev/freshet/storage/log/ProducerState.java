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
 * @param storedSequences how many sequence numbers, up to its latest, are known to be in the log
 * @param transactionOffset where its open transaction begins, or -1
 * @param markerOffset where its latest marker is, or -1 if it has had none since the log was opened
 * @param coordinatorEpoch that of its latest marker, or -1
 */
public record ProducerState(
    long producerId,
    short epoch,
    List<Batch> batches,
    int storedSequences,
    long lastUsedMs,
    long lastTimestamp,
    long transactionOffset,
    long markerOffset,
    int coordinatorEpoch) {

  /** One stored batch or, with a last offset of -1, a run of them whose place is forgotten. */
  public record Batch(int lastSequence, long lastOffset, int offsetDelta, long appendTimeMs) {
    /** Stands for the last batch of an epoch that has none. */
    static final Batch NONE = new Batch(-1, -1, 0, -1);

    boolean isRepeatedBy(RecordBatch batch) {
      return lastOffset >= 0
          && lastSequence == batch.lastSequence()
          && offsetDelta == batch.lastOffsetDelta();
    }
  }

  static ProducerState unknown(long producerId) {
    return new ProducerState(producerId, (short) -1, List.of(), 0, -1, -1, -1, -1, -1);
  }

  public Batch last() {
    return batches.isEmpty() ? Batch.NONE : batches.get(batches.size() - 1);
  }

  public boolean isInTransaction() {
    return transactionOffset >= 0;
  }

  /** About what it takes to remember it. */
  int heapBytes() {
    return 200 + 45 * batches.size();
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
        storedWith(nextEpoch, next),
        next.appendTimeMs(),
        timestamp,
        nextTransactionOffset,
        markerOffset,
        nextCoordinatorEpoch);
  }

  private int storedWith(short nextEpoch, Batch next) {
    if (next.lastSequence() < 0) {
      return 0;
    }
    long added = next.offsetDelta() + 1L;
    boolean follows =
        nextEpoch == epoch
            && ((last().lastSequence() + added) & Integer.MAX_VALUE) == next.lastSequence();
    // Sequences wrap, so only those in the nearer half can be told from ones still to come.
    return (int) Math.min(Integer.MAX_VALUE / 2, added + (follows ? storedSequences : 0));
  }

  /** Its batches, behind one run that stands for the stored sequences before them. */
  List<Batch> allStored() {
    long forgotten =
        storedSequences - batches.stream().mapToLong(batch -> batch.offsetDelta() + 1L).sum();
    if (forgotten <= 0) {
      return batches;
    }
    Batch oldest = batches.get(0);
    int before = (oldest.lastSequence() - oldest.offsetDelta() - 1) & Integer.MAX_VALUE;
    List<Batch> all = new ArrayList<>(batches);
    all.add(0, new Batch(before, -1, (int) forgotten - 1, oldest.appendTimeMs()));
    return all;
  }

  boolean hasStored(RecordBatch batch) {
    int behind = (last().lastSequence() - batch.baseSequence()) & Integer.MAX_VALUE;
    return batch.producerEpoch() == epoch
        && behind >= batch.lastOffsetDelta()
        && behind < storedSequences;
  }

  ProducerState afterMarker(RecordBatch batch, int markersEpoch, long nowMs) {
    short nextEpoch = batch.producerEpoch();
    return new ProducerState(
        producerId,
        nextEpoch,
        nextEpoch == epoch ? batches : List.of(),
        nextEpoch == epoch ? storedSequences : 0,
        nowMs,
        batch.maxTimestamp(),
        -1,
        batch.baseOffset(),
        markersEpoch);
  }
}
