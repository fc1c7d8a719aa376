package dev.freshet.server.sharestate;

import dev.freshet.server.sharestate.StateRecord.Snapshot;
import dev.freshet.server.sharestate.StateRecord.Update;

/** The state of one share partition: its latest snapshot, with the updates since. */
final class Progress {
  /** The leader epoch of a state that no leader has read yet. */
  static final int UNREAD = -1;

  final Batches batches = new Batches();
  final int snapshotEpoch;
  final int stateEpoch;
  private final SharePartitionKey key;
  private final long createdMs;
  int leaderEpoch;
  long startOffset;
  int deliveryCompleteCount;
  int updateCount;

  Progress(Snapshot snapshot) {
    key = snapshot.key();
    snapshotEpoch = snapshot.snapshotEpoch();
    stateEpoch = snapshot.stateEpoch();
    createdMs = snapshot.createdMs();
    leaderEpoch = snapshot.leaderEpoch();
    startOffset = snapshot.startOffset();
    deliveryCompleteCount = snapshot.deliveryCompleteCount();
    snapshot.batches().forEach(batches::add);
  }

  void apply(Update update) {
    updateCount++;
    leaderEpoch = Math.max(leaderEpoch, update.leaderEpoch());
    startOffset = Math.max(startOffset, update.startOffset());
    deliveryCompleteCount = update.deliveryCompleteCount();
    update.batches().forEach(batches::add);
    batches.dropBelow(startOffset);
  }

  Snapshot nextSnapshot(long nowMs) {
    return new Snapshot(
        key,
        snapshotEpoch + 1,
        stateEpoch,
        leaderEpoch,
        startOffset,
        deliveryCompleteCount,
        createdMs,
        nowMs,
        batches.toList());
  }
}
