package dev.freshet.storage.log;

import dev.freshet.storage.batch.RecordBatch;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The idempotent producers of one log. The log's lock guards changes; any thread may look. */
public final class Producers {
  private final Map<Long, ProducerState> states = new ConcurrentHashMap<>(0);

  /**
   * The answer to a batch that must not be appended; null if it is next in line.
   *
   * @param neverWritten on such a log nothing can have expired, so every producer starts at 0, or
   *     its second batch could overtake a first that was refused
   */
  @Nullable AppendResult check(RecordBatch batch, boolean neverWritten) {
    if (!batch.hasProducer()) {
      return null;
    }
    ProducerState state = states.get(batch.producerId());
    if (state == null) {
      return neverWritten ? requireSequence(0, batch) : null;
    }
    if (batch.producerEpoch() < state.epoch()) {
      return new AppendResult.StaleEpoch(state.epoch(), batch.producerEpoch());
    }
    if (batch.producerEpoch() > state.epoch()) {
      return requireSequence(0, batch);
    }
    for (ProducerState.Batch stored : state.batches()) {
      if (stored.isRepeatedBy(batch)) {
        long lastOffset = stored.lastOffset();
        return new AppendResult.Stored(
            lastOffset - stored.offsetDelta(), lastOffset, stored.appendTimeMs());
      }
    }
    return requireSequence((state.last().lastSequence() + 1) & Integer.MAX_VALUE, batch);
  }

  private static @Nullable AppendResult requireSequence(int expected, RecordBatch batch) {
    return batch.baseSequence() == expected
        ? null
        : new AppendResult.SequenceGap(expected, batch.baseSequence());
  }

  void add(RecordBatch batch, long nowMs) {
    if (batch.hasProducer()) {
      long appendTimeMs = batch.hasLogAppendTime() ? batch.maxTimestamp() : nowMs;
      add(
          batch.producerId(),
          batch.producerEpoch(),
          new ProducerState.Batch(
              batch.lastSequence(), batch.lastOffset(), batch.lastOffsetDelta(), appendTimeMs));
    }
  }

  void add(long producerId, short epoch, ProducerState.Batch batch) {
    ProducerState state = states.get(producerId);
    states.put(
        producerId,
        state == null
            ? new ProducerState(producerId, epoch, List.of(batch))
            : state.with(epoch, batch));
  }

  /** Forgets the producers that have written nothing since a time. Needs no lock. */
  public void expire(long idleSinceMs) {
    states.values().removeIf(state -> state.last().appendTimeMs() <= idleSinceMs);
  }

  public List<ProducerState> all() {
    return List.copyOf(states.values());
  }

  /** Whether a batch is the latest of a producer that is still remembered. */
  public boolean isLatest(RecordBatch batch) {
    ProducerState state = states.get(batch.producerId());
    return state != null && state.last().lastOffset() == batch.lastOffset();
  }
}
