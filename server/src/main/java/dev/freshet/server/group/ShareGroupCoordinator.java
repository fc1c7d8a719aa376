package dev.freshet.server.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.group.record.GroupRecordCodec;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.share.OffsetChange;
import dev.freshet.server.group.share.ShareGroupDescription;
import dev.freshet.server.group.share.ShareHeartbeat;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.sharestate.SharePartitionKey;
import dev.freshet.server.sharestate.StateCall.Summarize;
import dev.freshet.server.sharestate.StateCalls;
import dev.freshet.server.sharestate.StoredState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/** The broker's share groups, under the rules of the {@link GroupCoordinator} that holds them. */
public final class ShareGroupCoordinator {
  private final GroupCoordinator groups;
  private final StateCalls states;

  /** A share group's summarized state in each of some partitions, all or none. */
  public record Progress(Errors error, Map<PartitionId, StoredState> partitions) {}

  public ShareGroupCoordinator(GroupCoordinator groups, StateCalls states) {
    this.groups = groups;
    this.states = states;
  }

  public CompletableFuture<ShareHeartbeat.Result> heartbeat(ShareHeartbeat request) {
    String flaw = request.flaw();
    return flaw != null
        ? completedFuture(ShareHeartbeat.Result.failed(Errors.INVALID_REQUEST, flaw))
        : groups.submitNamed(
            request.groupId(),
            (state, reply) -> state.shares().heartbeat(request, states, reply),
            error -> ShareHeartbeat.Result.failed(error, null));
  }

  public CompletableFuture<ShareGroupDescription> describe(String groupId) {
    return groups.submitNamed(
        groupId,
        (state, reply) -> reply.send(state.shares().describe(groupId)),
        error -> ShareGroupDescription.failed(error, null));
  }

  /** Covers all partitions in which the group has state. Only its coordinator can answer. */
  public CompletableFuture<Progress> progress(String groupId) {
    record Known(Errors error, List<PartitionId> partitions) {}
    return groups
        .<Known>submitNamed(
            groupId,
            (state, reply) ->
                reply.send(new Known(Errors.NONE, state.shares().partitionsOf(groupId))),
            error -> new Known(error, List.of()))
        .thenCompose(
            known ->
                known.error() == Errors.NONE
                    ? progress(groupId, known.partitions())
                    : completedFuture(new Progress(known.error(), Map.of())));
  }

  /** Any broker can answer. Where the group has no state, the start offset is -1. */
  public CompletableFuture<Progress> progress(String groupId, Collection<PartitionId> partitions) {
    List<CompletableFuture<StoredState>> answers = new ArrayList<>();
    for (PartitionId partition : partitions) {
      var key = new SharePartitionKey(groupId, partition.topicId(), partition.index());
      answers.add(states.call(new Summarize(key)));
    }
    return Futures.allOf(answers)
        .thenApply(
            summaries -> {
              // Any other error says that there is no state, as the offset -1 does.
              if (summaries.stream()
                  .anyMatch(each -> each.error() == Errors.COORDINATOR_NOT_AVAILABLE)) {
                return new Progress(Errors.COORDINATOR_NOT_AVAILABLE, Map.of());
              }
              Map<PartitionId, StoredState> found = new LinkedHashMap<>();
              Iterator<StoredState> next = summaries.iterator();
              partitions.forEach(partition -> found.put(partition, next.next()));
              return new Progress(Errors.NONE, found);
            });
  }

  /** Sets the start offsets of a group without members, which is created if need be. */
  public CompletableFuture<OffsetChange> alterOffsets(
      String groupId, Map<PartitionId, Long> starts) {
    return !GroupRecordCodec.canStore(groupId)
        ? completedFuture(OffsetChange.of(Errors.INVALID_GROUP_ID))
        : groups.submitNamed(
            groupId,
            (state, reply) -> state.shares().alterOffsets(groupId, starts, states, reply),
            OffsetChange::of);
  }

  public CompletableFuture<OffsetChange> deleteOffsets(String groupId, Set<Uuid> topicIds) {
    return groups.submitNamed(
        groupId,
        (state, reply) -> state.shares().deleteOffsets(groupId, topicIds, states, reply),
        OffsetChange::of);
  }
}
