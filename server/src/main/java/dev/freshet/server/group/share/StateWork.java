package dev.freshet.server.group.share;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.group.assignor.AssignableTopic;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.record.ShareGroupRecord.ShareTargetEpoch;
import dev.freshet.server.group.record.ShareGroupRecord.TopicStates;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.registry.Refusal;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.sharestate.SharePartitionKey;
import dev.freshet.server.sharestate.StateCall;
import dev.freshet.server.sharestate.StateCall.Delete;
import dev.freshet.server.sharestate.StateCall.Initialize;
import dev.freshet.server.sharestate.StateCalls;
import dev.freshet.server.sharestate.StoredState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/**
 * Has the share coordinator make and remove the states of share groups, one job at a time for each
 * group. A job first stores what it is about to do, calls once that is safe, and then stores that
 * it is done. So no state exists that the group does not know of, and none is assigned that is
 * missing.
 */
final class StateWork {
  private static final long REST_MS = 250;

  private final Ledger ledger;
  private final Effects<GroupRecord> effects;

  /** By group id, since a job can delete its group. The first of each queue is under way. */
  private final Map<String, Deque<Job>> queues = new HashMap<>();

  /** Stores a change. */
  private interface Step {
    void run() throws Refusal;
  }

  /** The calls of a job, and what it stores once they have all succeeded. */
  private record Plan(List<StateCall> calls, Step completion, Set<Uuid> untouched) {}

  /** Checks a job when its turn has come, and stores its intent. */
  private interface Start {
    Plan run() throws Refusal;
  }

  private record Job(
      boolean keepsEmpty, StateCalls states, Start start, Consumer<OffsetChange> onEnd) {}

  StateWork(Ledger ledger, Effects<GroupRecord> effects) {
    this.ledger = ledger;
    this.effects = effects;
  }

  /** Whether a job is under way that needs the group to have no members. */
  boolean keepsEmpty(String groupId) {
    Deque<Job> queue = queues.get(groupId);
    return queue != null && queue.getFirst().keepsEmpty();
  }

  /** Tells whether all subscribed partitions have state, and asks for it where they have not. */
  boolean initializeSubscribed(ShareGroup group, ClusterView view, StateCalls states) {
    if (queues.containsKey(group.id) || effects.sessionTimeMs() < group.restUntilMs) {
      return false;
    }
    Map<PartitionId, Long> starts = new HashMap<>();
    for (String name : group.subscribedNames()) {
      AssignableTopic topic = view.topic(name);
      Set<Integer> done = topic == null ? Set.of() : group.initialized(topic.id());
      for (int index = 0; topic != null && index < topic.partitionCount(); index++) {
        if (!done.contains(index)) {
          // No record of a partition that was added to a topic in use is too old for the group.
          starts.put(new PartitionId(topic.id(), index), done.isEmpty() ? -1L : 0L);
        }
      }
    }
    if (starts.isEmpty()) {
      return true;
    }
    Consumer<OffsetChange> onEnd =
        end -> {
          if (end.error() != Errors.NONE) {
            group.restUntilMs = effects.sessionTimeMs() + REST_MS;
          }
        };
    submit(group.id, new Job(false, states, () -> initialize(group, starts), onEnd));
    return false;
  }

  /** Sets start offsets, and creates the group if there is none. */
  void alter(
      String groupId,
      Map<PartitionId, Long> starts,
      StateCalls states,
      Consumer<OffsetChange> onEnd) {
    Start start = () -> initialize(empty(ledger.requireOrCreate(groupId)), starts);
    submit(groupId, new Job(true, states, start, onEnd));
  }

  void deleteOffsets(
      String groupId, Set<Uuid> topicIds, StateCalls states, Consumer<OffsetChange> onEnd) {
    submit(
        groupId,
        new Job(true, states, () -> delete(empty(ledger.require(groupId)), topicIds), onEnd));
  }

  void deleteGroup(String groupId, StateCalls states, Consumer<OffsetChange> onEnd) {
    Start start =
        () -> {
          ShareGroup group = empty(ledger.require(groupId));
          List<StateCall> calls = delete(group, group.topics.keySet()).calls();
          return new Plan(calls, () -> ledger.write(group.tombstones()), Set.of());
        };
    submit(groupId, new Job(true, states, start, onEnd));
  }

  private static ShareGroup empty(ShareGroup group) throws Refusal {
    if (!group.isEmpty()) {
      throw new Refusal(Errors.NON_EMPTY_GROUP, Errors.NON_EMPTY_GROUP.message());
    }
    return group;
  }

  /** Each attempt has an epoch of its own, which fences leaders and the attempts before. */
  private Plan initialize(ShareGroup group, Map<PartitionId, Long> starts) throws Refusal {
    Map<Uuid, List<Integer>> indexes = PartitionId.byTopic(starts.keySet());
    ledger.write(StatePlaces.initializing(group, indexes, ledger.view()), group.nextEpoch());
    if (group.isEmpty()) {
      ledger.write(new ShareTargetEpoch(group.id, group.epoch, effects.wallMs()));
    }
    List<StateCall> calls = new ArrayList<>();
    starts.forEach(
        (partition, offset) ->
            calls.add(
                new Initialize(
                    new SharePartitionKey(group.id, partition.topicId(), partition.index()),
                    group.epoch,
                    offset)));
    Step completion = () -> ledger.write(StatePlaces.initialized(group, indexes, ledger.view()));
    return new Plan(calls, completion, Set.of());
  }

  /** The share coordinator itself removes the states of topics that are gone. */
  private Plan delete(ShareGroup group, Set<Uuid> topicIds) throws Refusal {
    Set<Uuid> untouched = new HashSet<>(topicIds);
    untouched.removeAll(group.topics.keySet());
    ClusterView view = ledger.view();
    ledger.write(StatePlaces.deleting(group, topicIds, view));
    List<StateCall> calls = new ArrayList<>();
    for (Uuid topicId : topicIds) {
      TopicStates states = group.topics.get(topicId);
      AssignableTopic topic = states == null ? null : view.topic(states.name());
      for (int index = 0; topic != null && index < topic.partitionCount(); index++) {
        calls.add(new Delete(new SharePartitionKey(group.id, topicId, index)));
      }
    }
    Step completion = () -> ledger.write(StatePlaces.deleted(group, topicIds, ledger.view()));
    return new Plan(calls, completion, untouched);
  }

  private void submit(String groupId, Job job) {
    Deque<Job> queue = queues.computeIfAbsent(groupId, id -> new ArrayDeque<>());
    queue.add(job);
    if (queue.size() == 1) {
      begin(groupId, job);
    }
  }

  private void begin(String groupId, Job job) {
    Plan plan;
    try {
      plan = job.start().run();
    } catch (Refusal e) {
      end(groupId, new OffsetChange(e.error, e.getMessage(), Set.of()));
      return;
    }
    effects.whenSafe(
        () -> {
          var unused =
              Futures.allOf(plan.calls().stream().map(job.states()::call).toList())
                  .thenAccept(
                      answers -> effects.resume(() -> end(groupId, complete(plan, answers))));
        });
  }

  /** Whatever went wrong may go right next time: a broker may have yet to hear of a new topic. */
  private static OffsetChange complete(Plan plan, List<StoredState> answers) {
    for (StoredState answer : answers) {
      if (answer.error() != Errors.NONE) {
        return new OffsetChange(
            Errors.COORDINATOR_NOT_AVAILABLE,
            "The share coordinator answered " + answer.error() + ".",
            Set.of());
      }
    }
    try {
      plan.completion().run();
      return new OffsetChange(Errors.NONE, null, plan.untouched());
    } catch (Refusal e) {
      return new OffsetChange(e.error, e.getMessage(), Set.of());
    }
  }

  private void end(String groupId, OffsetChange outcome) {
    Deque<Job> queue = requireNonNull(queues.get(groupId));
    queue.removeFirst().onEnd().accept(outcome);
    Job next = queue.peekFirst();
    if (next == null) {
      queues.remove(groupId);
    } else {
      effects.resume(() -> begin(groupId, next));
    }
  }
}
