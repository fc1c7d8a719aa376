package dev.freshet.server.sharestate;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/**
 * The stored states of share partitions, as a partition's leader uses them, whichever broker
 * coordinates them. Any thread may call it. Futures never fail, and calls about one key take effect
 * in the order in which they were made.
 *
 * <p>Passing errors are retried for a bounded time, and then answered with {@code
 * COORDINATOR_NOT_AVAILABLE}; a write may have taken effect all the same. {@code
 * FENCED_LEADER_EPOCH} means that a later leader has read the state, {@code FENCED_STATE_EPOCH}
 * that it was made anew and must be read again, and {@code UNKNOWN_TOPIC_OR_PARTITION} that the
 * group has no state there, not yet or no more.
 */
public interface ShareStates {
  /** Also fences the writes of earlier leader epochs. */
  CompletableFuture<StoredState> read(SharePartitionKey key, int leaderEpoch);

  /**
   * Completes once the change is durable and replicated.
   *
   * @param startOffset -1 leaves it as it is
   * @param deliveryCompleteCount -1 with a start offset that has only been chosen
   * @param batches those that have changed. Where they overlap stored ones, the higher delivery
   *     count wins, and then the later state.
   */
  CompletableFuture<Errors> write(
      SharePartitionKey key,
      int stateEpoch,
      int leaderEpoch,
      long startOffset,
      int deliveryCompleteCount,
      List<StateBatch> batches);
}
