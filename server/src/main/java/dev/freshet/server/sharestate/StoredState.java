package dev.freshet.server.sharestate;

import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/**
 * How far a share group has got in a partition.
 *
 * @param stateEpoch rises when the state is made anew, as by a reset of the group's offsets
 * @param startOffset all records below it are done with; -1 if it has yet to be chosen
 * @param deliveryCompleteCount how many records from the start offset on are done with; -1 if that
 *     is not known
 * @param batches in order, without overlaps, none below the start offset. Records that none covers
 *     have not been delivered.
 */
public record StoredState(
    Errors error,
    int stateEpoch,
    int leaderEpoch,
    long startOffset,
    int deliveryCompleteCount,
    List<StateBatch> batches) {

  /** The answer to a call that asks for no data. */
  static final StoredState DONE = failed(Errors.NONE);

  public static StoredState failed(Errors error) {
    return new StoredState(error, 0, 0, -1, -1, List.of());
  }

  /** The answer to a read, which on the wire has no count. */
  static StoredState read(
      int stateEpoch, int leaderEpoch, long startOffset, List<StateBatch> batches) {
    long complete = 0;
    for (StateBatch batch : batches) {
      if (batch.state() == DeliveryState.ACKNOWLEDGED || batch.state() == DeliveryState.ARCHIVED) {
        complete += batch.lastOffset() - batch.firstOffset() + 1;
      }
    }
    int count = startOffset < 0 ? -1 : (int) Math.min(complete, Integer.MAX_VALUE);
    return new StoredState(Errors.NONE, stateEpoch, leaderEpoch, startOffset, count, batches);
  }
}
