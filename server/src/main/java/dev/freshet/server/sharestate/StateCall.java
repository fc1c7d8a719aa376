package dev.freshet.server.sharestate;

import dev.freshet.server.coordinator.FieldWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What can be asked of the share coordinator. Each is answered with a {@link StoredState}. */
public sealed interface StateCall {
  SharePartitionKey key();

  /** Makes the state anew, with nothing in flight. A start offset of -1 is left to the leader. */
  record Initialize(SharePartitionKey key, int stateEpoch, long startOffset) implements StateCall {}

  /** See {@link ShareStates#read}. */
  record Read(SharePartitionKey key, int leaderEpoch) implements StateCall {}

  /** See {@link ShareStates#write}. */
  record Write(
      SharePartitionKey key,
      int stateEpoch,
      int leaderEpoch,
      long startOffset,
      int deliveryCompleteCount,
      List<StateBatch> batches)
      implements StateCall {

    /** The count that goes with the later start offset, of this write and of another state. */
    int countAfter(long otherStartOffset, int otherCount) {
      if (startOffset == otherStartOffset) {
        return Math.max(deliveryCompleteCount, otherCount);
      }
      return startOffset > otherStartOffset ? deliveryCompleteCount : otherCount;
    }
  }

  /** Removes the state, if there is any. */
  record Delete(SharePartitionKey key) implements StateCall {}

  /** Reads all but the batches, and fences nobody. Without state, the start offset is -1. */
  record Summarize(SharePartitionKey key) implements StateCall {}

  /** Says what is wrong with it, whatever the state; null if nothing is. */
  default @Nullable String flaw() {
    if (key().groupId().isEmpty() || !FieldWriter.hasRoomFor(key().groupId())) {
      return "The group id is empty or too long.";
    }
    if (key().partition() < 0) {
      return "The partition is negative.";
    }
    if ((this instanceof Initialize initialize && initialize.stateEpoch() < 0)
        || (this instanceof Read read && read.leaderEpoch() < 0)
        || (this instanceof Write write && Math.min(write.stateEpoch(), write.leaderEpoch()) < 0)) {
      return "An epoch is negative.";
    }
    return this instanceof Write write && !write.batches().stream().allMatch(StateBatch::isValid)
        ? "A state batch has an offset, a state or a delivery count that is out of range."
        : null;
  }
}
