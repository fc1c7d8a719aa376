package dev.freshet.server.sharestate;

import java.util.List;

/** A record of {@code __share_group_state}. */
sealed interface StateRecord {
  SharePartitionKey key();

  /** The whole state, which makes all earlier records with its key redundant. */
  record Snapshot(
      SharePartitionKey key,
      int snapshotEpoch,
      int stateEpoch,
      int leaderEpoch,
      long startOffset,
      int deliveryCompleteCount,
      long createdMs,
      long writtenMs,
      List<StateBatch> batches)
      implements StateRecord {}

  /** A change to the latest snapshot. Its batches are only those that changed. */
  record Update(
      SharePartitionKey key,
      int snapshotEpoch,
      int leaderEpoch,
      long startOffset,
      int deliveryCompleteCount,
      List<StateBatch> batches)
      implements StateRecord {}

  /** The tombstone of a snapshot. */
  record Deleted(SharePartitionKey key) implements StateRecord {}
}
