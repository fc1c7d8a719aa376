package dev.freshet.storage.log;

import dev.freshet.storage.batch.Marker;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.segment.AbortedTransaction;
import dev.freshet.storage.segment.BatchCursor;
import dev.freshet.storage.segment.Segment;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The producers of one log and their transactions. The log's lock guards changes; any thread may
 * look.
 */
public final class Producers {
  /**
   * Programs that make a producer for every record would otherwise fill the heap before any
   * expires.
   */
  static final int MAX_REMEMBERED = 20_000;

  private final Map<Long, ProducerState> states = new ConcurrentHashMap<>(0);

  private int forgetAtSize = MAX_REMEMBERED;
  private long growthBytes;

  /** Made with the first transaction, which most logs never see. */
  private volatile @Nullable UnstableOffsets unstable;

  /** The answer to a batch that must not be appended; null if it is next in line. */
  public @Nullable AppendResult check(RecordBatch batch, Origin origin, boolean neverWritten) {
    return batch.hasProducer()
        ? ProducerRules.check(batch, origin, states.get(batch.producerId()), neverWritten)
        : null;
  }

  /**
   * Takes note of a batch that follows an end of the log, and returns the transaction that it
   * aborts. Of a batch of data, the header is enough.
   */
  @Nullable AbortedTransaction add(RecordBatch batch, LogEnd before, long nowMs, int maxBatches) {
    if (!batch.hasProducer()) {
      return null;
    }
    if (states.size() >= forgetAtSize) {
      forgetQuietest();
    }
    ProducerState state = stateOf(batch.producerId());
    if (batch.isControl()) {
      return end(state, batch, nowMs);
    }
    long transactionOffset = state.transactionOffset();
    if (batch.isTransactional() && !state.isInTransaction()) {
      transactionOffset = batch.baseOffset();
      unstable().begin(before);
    }
    long appendTimeMs = batch.hasLogAppendTime() ? batch.maxTimestamp() : nowMs;
    int lastSequence = batch.baseSequence() < 0 ? -1 : batch.lastSequence();
    ProducerState.Batch stored =
        new ProducerState.Batch(
            lastSequence, batch.lastOffset(), batch.lastOffsetDelta(), appendTimeMs);
    remember(
        state.with(
            batch.producerEpoch(),
            stored,
            batch.maxTimestamp(),
            transactionOffset,
            state.coordinatorEpoch(),
            maxBatches));
    return null;
  }

  /** Lets the quarter expire early that wrote longest ago. They can go on at any sequence. */
  private void forgetQuietest() {
    states.values().stream()
        .filter(state -> !state.isInTransaction())
        .sorted(
            Comparator.comparingLong(
                state -> Math.max(state.last().lastOffset(), state.markerOffset())))
        .limit(MAX_REMEMBERED / 4)
        .toList()
        .forEach(state -> states.remove(state.producerId()));
    forgetAtSize =
        Math.max(MAX_REMEMBERED, states.size() + MAX_REMEMBERED / 4); // Open transactions stay.
  }

  /** As {@link #add}, during recovery, for the batch at a cursor. */
  @Nullable AbortedTransaction replay(
      RecordBatch header, BatchCursor cursor, long nowMs, int maxBatches) throws IOException {
    LogEnd before = LogEnd.unlocated(header.baseOffset());
    return add(header.isControl() ? cursor.batch() : header, before, nowMs, maxBatches);
  }

  private @Nullable AbortedTransaction end(ProducerState state, RecordBatch batch, long nowMs) {
    Marker marker = Marker.in(batch);
    remember(
        state.afterMarker(
            batch, marker == null ? state.coordinatorEpoch() : marker.coordinatorEpoch(), nowMs));
    if (!state.isInTransaction()) {
      return null;
    }
    long stableOffset = unstable().end(state.transactionOffset(), batch.baseOffset());
    return marker == null || marker.commit()
        ? null
        : new AbortedTransaction(
            state.producerId(), state.transactionOffset(), batch.baseOffset(), stableOffset);
  }

  /** Takes in one entry of a snapshot. */
  void restore(
      long producerId,
      short epoch,
      ProducerState.Batch batch,
      int coordinatorEpoch,
      long transactionOffset) {
    remember(
        stateOf(producerId)
            .with(
                epoch,
                batch,
                batch.appendTimeMs(),
                transactionOffset,
                coordinatorEpoch,
                Integer.MAX_VALUE));
    if (transactionOffset >= 0) {
      unstable().begin(LogEnd.unlocated(transactionOffset));
    }
  }

  /** Ends recovery: finds where in their segments the open transactions begin. */
  void locateTransactions(Segments segments) throws IOException {
    for (long offset : unstable == null ? List.<Long>of() : unstable().openOffsets()) {
      Segment segment = segments.from(offset).get(0);
      try (BatchCursor cursor = segment.cursorNear(offset, segment.sizeBytes())) {
        cursor.seek(offset);
        unstable().begin(new LogEnd(offset, segment, cursor.position(), 0));
      }
    }
  }

  /** The last stable offset under a high watermark, which must not fall between calls. */
  LogEnd stableEnd(LogEnd highWatermark) {
    UnstableOffsets current = unstable;
    return current == null ? highWatermark : current.stableEnd(highWatermark);
  }

  /** Forgets the producers that have no open transaction and have been idle since a time. */
  public void expire(long idleSinceMs) {
    forget(state -> state.lastUsedMs() <= idleSinceMs);
  }

  /** Spares those with an open transaction. */
  void forget(Predicate<ProducerState> doomed) {
    states.values().removeIf(state -> !state.isInTransaction() && doomed.test(state));
  }

  public List<ProducerState> all() {
    return List.copyOf(states.values());
  }

  /** Whether all of a batch's sequence numbers are in the log, even if it is forgotten where. */
  public boolean hasStored(RecordBatch batch) {
    return stateOf(batch.producerId()).hasStored(batch);
  }

  /** Whether a batch is the latest of a producer that is still remembered. */
  public boolean isLatest(RecordBatch batch) {
    return stateOf(batch.producerId()).last().lastOffset() == batch.lastOffset();
  }

  /** How much more is remembered than at the last call, leaving aside what was forgotten. */
  long takeGrowthBytes() {
    long bytes = growthBytes;
    growthBytes = 0;
    return bytes;
  }

  private void remember(ProducerState state) {
    ProducerState before = states.put(state.producerId(), state);
    growthBytes += Math.max(0, state.heapBytes() - (before == null ? 0 : before.heapBytes()));
  }

  private ProducerState stateOf(long producerId) {
    ProducerState state = states.get(producerId);
    return state != null ? state : ProducerState.unknown(producerId);
  }

  private UnstableOffsets unstable() {
    UnstableOffsets current = unstable;
    if (current == null) {
      current = new UnstableOffsets();
      unstable = current;
    }
    return current;
  }
}
