package dev.freshet.server.group;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.GroupCoordinatorSettings;
import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.coordinator.Reply;
import dev.freshet.server.coordinator.StateMachine;
import dev.freshet.server.group.classic.ClassicGroups;
import dev.freshet.server.group.classic.ClassicProtocol;
import dev.freshet.server.group.classic.ClassicSettings;
import dev.freshet.server.group.classic.JoinRequest;
import dev.freshet.server.group.classic.JoinResult;
import dev.freshet.server.group.consumer.ConsumerGroups;
import dev.freshet.server.group.offsets.Offsets;
import dev.freshet.server.group.offsets.TopicIds;
import dev.freshet.server.group.offsets.TransactionalCommits;
import dev.freshet.server.group.record.ConsumerGroupRecord;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.GroupRecord.ClassicGroupDeleted;
import dev.freshet.server.group.record.GroupRecord.ClassicGroupSettled;
import dev.freshet.server.group.record.GroupRecord.OffsetCommitted;
import dev.freshet.server.group.record.GroupRecord.OffsetDeleted;
import dev.freshet.server.group.record.ShareGroupRecord;
import dev.freshet.server.group.record.StreamsGroupRecord;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.registry.Group;
import dev.freshet.server.group.registry.GroupListing;
import dev.freshet.server.group.registry.GroupRegistry;
import dev.freshet.server.group.registry.GroupTools;
import dev.freshet.server.group.share.ShareGroups;
import dev.freshet.server.group.streams.StreamsGroups;
import dev.freshet.server.partition.TransactionEnd;
import dev.freshet.server.sharestate.StateCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The groups and offsets of one partition of {@code __consumer_offsets}, owned by its executor. */
final class GroupState implements StateMachine<GroupRecord> {
  private final GroupRegistry groups;
  private final Effects<GroupRecord> effects;
  final Offsets offsets;
  final TransactionalCommits transactionalCommits;
  final ClassicGroups classic;
  final ConsumerGroups consumers;
  private final GroupTools tools;
  private @Nullable ShareGroups shares;
  private @Nullable StreamsGroups streams;

  GroupState(
      Effects<GroupRecord> effects,
      BrokerConfig config,
      TopicIds topicIds,
      Supplier<ClusterView> views,
      Supplier<UUID> randomIds) {
    this.effects = effects;
    this.groups = new GroupRegistry(effects);
    this.tools = new GroupTools(groups, effects, views, config, randomIds);
    this.offsets =
        new Offsets(
            groups,
            effects,
            topicIds,
            config.get(GroupCoordinatorSettings.OFFSET_METADATA_MAX_BYTES),
            TimeUnit.MINUTES.toMillis(
                config.get(GroupCoordinatorSettings.OFFSETS_RETENTION_MINUTES)));
    this.transactionalCommits = new TransactionalCommits(offsets, effects);
    var settings =
        new ClassicSettings(
            config.get(GroupCoordinatorSettings.GROUP_MIN_SESSION_TIMEOUT_MS),
            config.get(GroupCoordinatorSettings.GROUP_MAX_SESSION_TIMEOUT_MS),
            config.get(GroupCoordinatorSettings.GROUP_INITIAL_REBALANCE_DELAY_MS),
            config.get(GroupCoordinatorSettings.GROUP_MAX_SIZE));
    this.classic = new ClassicGroups(groups, effects, settings, randomIds);
    this.consumers = new ConsumerGroups(tools, classic);
  }

  @Override
  public void apply(GroupRecord record) {
    if (record instanceof OffsetCommitted committed) {
      offsets.apply(committed);
    } else if (record instanceof OffsetDeleted deleted) {
      offsets.apply(deleted);
    } else if (record instanceof ConsumerGroupRecord ofConsumers) {
      consumers.apply(ofConsumers);
    } else if (record instanceof ShareGroupRecord ofShares) {
      shares().apply(ofShares);
    } else if (record instanceof StreamsGroupRecord ofStreams) {
      streams().apply(ofStreams);
    } else if (record instanceof ClassicGroupSettled settled) {
      classic.apply(settled);
    } else {
      classic.apply((ClassicGroupDeleted) record);
    }
  }

  @Override
  public void applyPending(GroupRecord record, long producerId) {
    offsets.applyPending((OffsetCommitted) record, producerId);
  }

  @Override
  public void applyMarker(long producerId, boolean commit) {
    transactionalCommits.onMarker(producerId);
    offsets.applyMarker(producerId, commit);
  }

  @Override
  public void onLoaded() {
    classic.onLoaded();
    consumers.onLoaded();
    if (shares != null) {
      shares.onLoaded();
    }
    if (streams != null) {
      streams.onLoaded();
    }
  }

  ShareGroups shares() {
    if (shares == null) {
      shares = new ShareGroups(tools);
    }
    return shares;
  }

  StreamsGroups streams() {
    if (streams == null) {
      streams = new StreamsGroups(tools, classic);
    }
    return streams;
  }

  /** A classic member takes over the id of a streams group only if that is empty. */
  void join(JoinRequest request, Reply<JoinResult> reply) {
    Errors error = streams == null ? Errors.NONE : streams.yieldTo(request);
    if (error == Errors.NONE) {
      classicProtocolOf(request.groupId()).join(request, reply);
    } else {
      reply.send(JoinResult.failed(error, request.memberId()));
    }
  }

  ClassicProtocol classicProtocolOf(String groupId) {
    return consumers.classicProtocolOf(groupId);
  }

  Errors endTransaction(TransactionEnd end) {
    return effects.writeMarker(end);
  }

  List<GroupListing> list() {
    return groups.all().stream().map(Group::listing).toList();
  }

  List<GroupProgress> progress() {
    List<GroupProgress> all = new ArrayList<>();
    for (Group group : groups.all()) {
      GroupListing listed = group.listing();
      Standings standings = Standings.of(offsets.fetch(listed.groupId(), null, null));
      all.add(new GroupProgress(listed.groupId(), listed.type(), group.rebalances(), standings));
    }
    return all;
  }

  Set<String> groupIds() {
    return groups.ids();
  }

  void delete(String groupId, Supplier<StateCalls> shareStates, Reply<Errors> reply) {
    if (shares != null && shares.has(groupId)) {
      shares.delete(groupId, shareStates.get(), reply);
    } else {
      reply.send(delete(groupId));
    }
  }

  private Errors delete(String groupId) {
    Group group = groups.get(groupId);
    if (group == null) {
      return Errors.GROUP_ID_NOT_FOUND;
    }
    if (!group.isEmpty()) {
      return Errors.NON_EMPTY_GROUP;
    }
    offsets.deleteAll(groupId);
    return deleteIfUnused(groupId) ? Errors.NONE : Errors.UNKNOWN_SERVER_ERROR;
  }

  /** Returns the time that the first of the silent members has left. */
  long catchUp(long skippedMs, BiPredicate<String, String> silent) {
    long nextDueMs = Long.MAX_VALUE;
    for (String groupId : List.copyOf(groups.ids())) {
      nextDueMs =
          Math.min(
              nextDueMs,
              ageSessions(groupId, skippedMs, memberId -> silent.test(groupId, memberId)));
      offsets.deleteExpired(groupId);
      deleteIfUnused(groupId);
    }
    return nextDueMs;
  }

  /** Takes time off some members' sessions, and returns the least that one of them has left. */
  long ageSessions(String groupId, long byMs, Predicate<String> memberIds) {
    // Consumers come first, since losing one can turn the group into a classic one.
    long leastMs = consumers.ageSessions(groupId, byMs, memberIds);
    leastMs = Math.min(leastMs, classic.ageSessions(groupId, byMs, memberIds));
    if (shares != null) {
      leastMs = Math.min(leastMs, shares.ageSessions(groupId, byMs, memberIds));
    }
    if (streams != null) {
      leastMs = Math.min(leastMs, streams.ageSessions(groupId, byMs, memberIds));
    }
    return leastMs;
  }

  /** Deletes a group that has neither members nor offsets, and tells whether it did. */
  boolean deleteIfUnused(String groupId) {
    Group group = groups.get(groupId);
    return group != null
        && group.storesOffsets()
        && group.isEmpty()
        && offsets.count(groupId) == 0
        && effects.write(group.tombstones());
  }
}
