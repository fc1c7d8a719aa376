package dev.freshet.storage.log;

import dev.freshet.storage.batch.RecordBatch;
import java.util.ArrayList;
import java.util.List;

/**
 * What a log remembers of one idempotent producer.
 *
 * @param batches its latest batches in the current epoch, oldest first; never empty
 */
public record ProducerState(long producerId, short epoch, List<Batch> batches) {
  /** Clients keep at most this many requests in flight, and may retry any of them. */
  private static final int REMEMBERED_BATCHES = 5;

  /** One stored batch. The time is the broker's, so that old records do not age their producer. */
  public record Batch(int lastSequence, long lastOffset, int offsetDelta, long appendTimeMs) {
    boolean isRepeatedBy(RecordBatch batch) {
      return lastSequence == batch.lastSequence() && offsetDelta == batch.lastOffsetDelta();
    }
  }

  public Batch last() {
    return batches.get(batches.size() - 1);
  }

  ProducerState with(short nextEpoch, Batch next) {
    List<Batch> kept = new ArrayList<>(REMEMBERED_BATCHES);
    if (nextEpoch == epoch) {
      kept.addAll(batches.subList(batches.size() < REMEMBERED_BATCHES ? 0 : 1, batches.size()));
    }
    kept.add(next);
    return new ProducerState(producerId, nextEpoch, kept);
  }
}
