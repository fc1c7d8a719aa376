package dev.freshet.server.sharestate;

import dev.freshet.server.coordinator.Demand;
import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.coordinator.StateMachine;
import dev.freshet.server.sharestate.StateCall.Initialize;
import dev.freshet.server.sharestate.StateCall.Read;
import dev.freshet.server.sharestate.StateCall.Summarize;
import dev.freshet.server.sharestate.StateCall.Write;
import dev.freshet.server.sharestate.StateRecord.Deleted;
import dev.freshet.server.sharestate.StateRecord.Snapshot;
import dev.freshet.server.sharestate.StateRecord.Update;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The states in one partition of {@code __share_group_state}, whose executor owns them. */
final class StateTable implements StateMachine<StateRecord> {
  private static final StoredState TOO_LARGE = StoredState.failed(Errors.UNKNOWN_SERVER_ERROR);

  final Pruning pruning;
  private final Map<SharePartitionKey, Progress> states = new HashMap<>();
  private final Effects<StateRecord> effects;
  private final Predicate<SharePartitionKey> partitionExists;
  private final int updatesPerSnapshot;

  StateTable(
      Effects<StateRecord> effects,
      Predicate<SharePartitionKey> partitionExists,
      int updatesPerSnapshot) {
    this.effects = effects;
    this.partitionExists = partitionExists;
    this.updatesPerSnapshot = updatesPerSnapshot;
    this.pruning = new Pruning(states, effects);
  }

  @Override
  public void apply(StateRecord record) {
    pruning.countRecord();
    if (record instanceof Snapshot snapshot) {
      states.put(record.key(), new Progress(snapshot));
    } else if (record instanceof Update update) {
      Progress state = states.get(record.key());
      if (state != null) { // Otherwise its snapshot was pruned, and a later one follows.
        state.apply(update);
      }
    } else {
      states.remove(record.key());
    }
  }

  @Override
  public void onLoaded() {
    deleteOrphans();
  }

  /** A coordinator's metadata is no older than its log, so a topic that it lacks was deleted. */
  void deleteOrphans() {
    for (SharePartitionKey key : List.copyOf(states.keySet())) {
      if (!partitionExists.test(key)) {
        store(new Deleted(key));
      }
    }
  }

  /** Takes a call that has no {@linkplain StateCall#flaw flaw}. */
  StoredState answer(StateCall call) {
    Progress state = states.get(call.key());
    if (state == null && (call instanceof Read || call instanceof Write)) {
      return StoredState.failed(Errors.INVALID_REQUEST);
    } else if (!partitionExists.test(call.key())) {
      return StoredState.failed(Errors.UNKNOWN_TOPIC_OR_PARTITION);
    } else if (call instanceof Initialize initialize) {
      return initialize(initialize, state);
    } else if (state == null) {
      return StoredState.DONE;
    } else if (call instanceof Read read) {
      return read(read, state);
    } else if (call instanceof Write write) {
      return write(write, state);
    } else if (call instanceof Summarize) {
      return new StoredState(
          Errors.NONE,
          state.stateEpoch,
          Math.max(state.leaderEpoch, 0),
          state.startOffset,
          state.deliveryCompleteCount,
          List.of());
    }
    return store(new Deleted(call.key()));
  }

  private StoredState initialize(Initialize call, @Nullable Progress old) {
    if (old != null && call.stateEpoch() < old.stateEpoch) {
      return StoredState.failed(Errors.FENCED_STATE_EPOCH);
    }
    if (old != null && call.stateEpoch() == old.stateEpoch && old.leaderEpoch != Progress.UNREAD) {
      return StoredState.DONE; // A repeat that comes late must not undo what was delivered since.
    }
    long nowMs = effects.wallMs();
    return store(
        new Snapshot(
            call.key(),
            old == null ? 0 : old.snapshotEpoch + 1,
            call.stateEpoch(),
            Progress.UNREAD,
            call.startOffset(),
            call.startOffset() == -1 ? -1 : 0,
            nowMs,
            nowMs,
            List.of()));
  }

  private StoredState read(Read call, Progress state) {
    if (call.leaderEpoch() < state.leaderEpoch) {
      return StoredState.failed(Errors.FENCED_LEADER_EPOCH);
    }
    var answer =
        StoredState.read(
            state.stateEpoch, call.leaderEpoch(), state.startOffset, state.batches.toList());
    if (call.leaderEpoch() == state.leaderEpoch) {
      return answer;
    }
    var fence =
        new Update(
            call.key(),
            state.snapshotEpoch,
            call.leaderEpoch(),
            state.startOffset,
            state.deliveryCompleteCount,
            List.of());
    return update(state, fence) ? answer : TOO_LARGE;
  }

  private StoredState write(Write call, Progress state) {
    if (call.leaderEpoch() < state.leaderEpoch) {
      return StoredState.failed(Errors.FENCED_LEADER_EPOCH);
    }
    // A group that is deleted and made again repeats its epochs, so only the read tells a leader
    // of the new state from one that remembers the old.
    if (call.stateEpoch() < state.stateEpoch || state.leaderEpoch == Progress.UNREAD) {
      return StoredState.failed(Errors.FENCED_STATE_EPOCH);
    }
    var update =
        new Update(
            call.key(),
            state.snapshotEpoch,
            state.leaderEpoch,
            Math.max(call.startOffset(), state.startOffset),
            call.countAfter(state.startOffset, state.deliveryCompleteCount),
            call.batches());
    return update(state, update) ? StoredState.DONE : TOO_LARGE;
  }

  private boolean update(Progress state, Update update) {
    boolean written = effects.write(List.of(update));
    if (written && state.updateCount >= updatesPerSnapshot) {
      store(state.nextSnapshot(effects.wallMs()));
    }
    return written;
  }

  private StoredState store(StateRecord record) {
    if (effects.write(List.of(record))) {
      return StoredState.DONE;
    }
    return effects.admits(Demand.GROWTH) ? TOO_LARGE : StoredState.failed(Errors.POLICY_VIOLATION);
  }
}
