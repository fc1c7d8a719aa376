package dev.freshet.server.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.client.Peers;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.GroupCoordinatorSettings;
import dev.freshet.server.coordinator.Coordinator;
import dev.freshet.server.coordinator.CoordinatorTopic;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.coordinator.Operation;
import dev.freshet.server.coordinator.Outlook;
import dev.freshet.server.group.classic.GroupDescription;
import dev.freshet.server.group.classic.JoinRequest;
import dev.freshet.server.group.classic.JoinResult;
import dev.freshet.server.group.classic.LeaveResult;
import dev.freshet.server.group.classic.SyncRequest;
import dev.freshet.server.group.classic.SyncResult;
import dev.freshet.server.group.consumer.ConsumerGroupDescription;
import dev.freshet.server.group.consumer.Heartbeat;
import dev.freshet.server.group.consumer.HeartbeatResult;
import dev.freshet.server.group.offsets.CommitRequest;
import dev.freshet.server.group.offsets.CommitResult;
import dev.freshet.server.group.offsets.FetchedOffsets;
import dev.freshet.server.group.offsets.OffsetDeletion;
import dev.freshet.server.group.offsets.PartitionName;
import dev.freshet.server.group.offsets.TopicIds;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.GroupRecordCodec;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.registry.GroupListing;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionEnd;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.sharestate.StateCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The broker's groups and committed offsets. Any thread may call it, and calls about one group take
 * effect in the order in which they were made. Its futures never fail: errors are in the answers.
 */
public final class GroupCoordinator implements AutoCloseable {

  private final Coordinator<GroupRecord, GroupState> coordinator;
  private final Sweeper sweeper;

  GroupCoordinator(
      CoordinatorTopic topic,
      TopicIds topicIds,
      Supplier<ClusterView> views,
      BrokerConfig config,
      Environment environment,
      Supplier<UUID> randomIds,
      long heapBytes) {
    this.coordinator =
        new Coordinator<>(
            topic,
            new GroupRecordCodec(),
            effects -> new GroupState(effects, config, topicIds, views, randomIds),
            environment,
            heapBytes);
    this.sweeper =
        new Sweeper(
            coordinator,
            environment,
            config.get(GroupCoordinatorSettings.OFFSETS_RETENTION_CHECK_INTERVAL_MS));
    sweeper.start();
  }

  /**
   * Starts a coordinator. The partitions must already be subscribed to the controller.
   *
   * @param peers makes connections to other brokers; null on a single node
   */
  public static GroupCoordinator start(
      Controller controller,
      Partitions partitions,
      Environment environment,
      RandomGenerator random,
      @Nullable Supplier<Peers> peers) {
    var follower =
        new TopicFollower(
            controller.image(),
            partitions,
            peers,
            environment,
            () -> new UUID(random.nextLong(), random.nextLong()));
    controller.subscribe(follower);
    return follower.groups();
  }

  public CompletableFuture<JoinResult> join(JoinRequest request) {
    return submitNamed(
        request.groupId(),
        (state, reply) -> state.join(request, reply),
        error -> JoinResult.failed(error, request.memberId()));
  }

  public CompletableFuture<SyncResult> sync(SyncRequest request) {
    // A load forgets a rebalance that was under way, so the member may as well join again.
    return submitNamed(
        request.groupId(),
        (state, reply) -> state.classicProtocolOf(request.groupId()).sync(request, reply),
        error -> SyncResult.failed(whileLoading(error, Errors.REBALANCE_IN_PROGRESS)));
  }

  public CompletableFuture<Errors> heartbeat(String groupId, MemberClaim claim) {
    // No session runs during a load, so the member has nothing to fear or to do.
    return submitNamed(
        groupId,
        (state, reply) -> state.classicProtocolOf(groupId).heartbeat(groupId, claim, reply),
        error -> whileLoading(error, Errors.NONE));
  }

  /** Takes a heartbeat of the consumer protocol that has no {@linkplain Heartbeat#flaw flaw}. */
  public CompletableFuture<HeartbeatResult> heartbeat(Heartbeat request) {
    return submitNamed(
        request.groupId(),
        (state, reply) -> state.consumers.heartbeat(request, reply),
        error -> HeartbeatResult.failed(error, null));
  }

  public CompletableFuture<LeaveResult> leave(String groupId, List<MemberClaim> leavers) {
    return submitNamed(
        groupId,
        (state, reply) -> reply.send(state.classicProtocolOf(groupId).leave(groupId, leavers)),
        LeaveResult::failed);
  }

  public CompletableFuture<CommitResult> commitOffsets(CommitRequest request) {
    return coordinator.submit(
        request.groupId(),
        (state, reply) -> reply.send(state.offsets.commit(request, null)),
        CommitResult::failed);
  }

  /**
   * Commits within a producer's transaction.
   *
   * @param verification asks whether the group's partition is in that transaction
   */
  public CompletableFuture<CommitResult> commitOffsets(
      CommitRequest request, Producer producer, Supplier<CompletableFuture<Errors>> verification) {
    return coordinator.submit(
        request.groupId(),
        (state, reply) -> state.transactionalCommits.commit(request, producer, verification, reply),
        CommitResult::failed);
  }

  /** Writes a marker to a partition of {@code __consumer_offsets}. */
  public CompletableFuture<Errors> endTransaction(int partition, TransactionEnd end) {
    return coordinator.submitTo(
        partition, (state, reply) -> reply.send(state.endTransaction(end)), error -> error);
  }

  /**
   * Looks up the offsets of some partitions or, given null, of all. Only a member needs a claim.
   */
  public CompletableFuture<FetchedOffsets> fetchOffsets(
      String groupId, @Nullable MemberClaim claim, @Nullable List<PartitionName> partitions) {
    return coordinator.submit(
        groupId,
        (state, reply) -> reply.send(state.offsets.fetch(groupId, claim, partitions)),
        FetchedOffsets::failed);
  }

  public CompletableFuture<OffsetDeletion> deleteOffsets(
      String groupId, Set<PartitionName> partitions) {
    return submitNamed(
        groupId,
        (state, reply) -> reply.send(state.offsets.delete(groupId, partitions)),
        OffsetDeletion::failed);
  }

  public CompletableFuture<GroupDescription> describe(String groupId) {
    return coordinator.submit(
        groupId,
        (state, reply) -> reply.send(state.classic.describe(groupId)),
        GroupDescription::failed);
  }

  public CompletableFuture<ConsumerGroupDescription> describeConsumerGroup(String groupId) {
    return submitNamed(
        groupId,
        (state, reply) -> reply.send(state.consumers.describe(groupId)),
        error -> ConsumerGroupDescription.failed(error, null));
  }

  /** Only for a share group is the way to the share coordinator asked for. */
  public CompletableFuture<Errors> delete(String groupId, Supplier<StateCalls> shareStates) {
    return coordinator.submit(
        groupId, (state, reply) -> state.delete(groupId, shareStates, reply), error -> error);
  }

  public CompletableFuture<ListedGroups> list() {
    List<CompletableFuture<ListedGroups>> parts =
        coordinator.submitToEach(
            (state, reply) -> reply.send(new ListedGroups(Errors.NONE, state.list())),
            error -> new ListedGroups(error, List.of()));
    return Futures.allOf(parts).thenApply(GroupCoordinator::merge);
  }

  /** Ends the sessions of a group's members now. */
  public CompletableFuture<Errors> endSessions(String groupId) {
    return submitNamed(
        groupId,
        (state, reply) -> {
          state.ageSessions(groupId, Integer.MAX_VALUE, memberId -> true);
          reply.send(Errors.NONE);
        },
        error -> error);
  }

  /** As {@link AllGroups#progress}, without the standings of share groups. */
  List<CompletableFuture<Optional<List<GroupProgress>>>> progress() {
    return coordinator.submitToEach(
        (state, reply) -> reply.send(Optional.of(state.progress())),
        error -> error == Errors.NOT_COORDINATOR ? Optional.of(List.of()) : Optional.empty());
  }

  /**
   * For a clock that was moved ahead: shortens by that much the sessions of the members that would
   * have been silent meanwhile, and deletes the offsets that have expired.
   *
   * @param silent tests a group id and a member id
   */
  public CompletableFuture<Outlook> catchUp(long skippedMs, BiPredicate<String, String> silent) {
    return coordinator.catchUp(state -> state.catchUp(skippedMs, silent));
  }

  /**
   * Moves with the partitions, and has the tombstones of deleted topics' offsets written, also
   * those that the coordinator before left. No client sees such offsets meanwhile.
   */
  void follow(List<TopicImage> changed, List<TopicImage> deleted) {
    if (coordinator.follow(changed, deleted) || !deleted.isEmpty()) {
      sweep();
    }
  }

  void sweep() {
    sweeper.requestPass();
  }

  @Override
  public void close() {
    sweeper.close();
    coordinator.close();
  }

  /** For old clients' sake the empty id can hold offsets, but no members. */
  <T> CompletableFuture<T> submitNamed(
      String groupId, Operation<GroupState, T> operation, Function<Errors, T> failure) {
    return groupId.isEmpty()
        ? completedFuture(failure.apply(Errors.INVALID_GROUP_ID))
        : coordinator.submit(groupId, operation, failure);
  }

  private static Errors whileLoading(Errors error, Errors instead) {
    return error == Errors.COORDINATOR_LOAD_IN_PROGRESS ? instead : error;
  }

  private static ListedGroups merge(List<ListedGroups> parts) {
    List<GroupListing> groups = new ArrayList<>();
    for (ListedGroups part : parts) {
      if (part.error() != Errors.NONE && part.error() != Errors.NOT_COORDINATOR) {
        return part;
      }
      groups.addAll(part.groups());
    }
    return new ListedGroups(Errors.NONE, groups);
  }
}
