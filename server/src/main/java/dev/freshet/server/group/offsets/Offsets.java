package dev.freshet.server.group.offsets;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.coordinator.Demand;
import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.group.record.CommittedOffset;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.GroupRecord.OffsetCommitted;
import dev.freshet.server.group.record.GroupRecord.OffsetDeleted;
import dev.freshet.server.group.record.GroupRecordCodec;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.registry.Group;
import dev.freshet.server.group.registry.GroupRegistry;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.partition.Producer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The committed offsets of one coordinator partition. Owned by that partition's executor.
 *
 * <p>An offset counts only while its topic id is the current one for the topic's name. So it is
 * gone the moment that its topic is, however late its tombstone is written.
 */
public final class Offsets {
  private static final Logger LOG = LoggerFactory.getLogger(Offsets.class);

  private final GroupRegistry groups;
  private final Effects<GroupRecord> effects;
  private final TopicIds topicIds;
  private final int maxMetadataLength;
  private final long retentionMs;
  private final Map<String, Map<PartitionName, CommittedOffset>> byGroup = new HashMap<>();
  private final PendingOffsets pending = new PendingOffsets();

  public Offsets(
      GroupRegistry groups,
      Effects<GroupRecord> effects,
      TopicIds topicIds,
      int maxMetadataLength,
      long retentionMs) {
    this.groups = groups;
    this.effects = effects;
    this.topicIds = topicIds;
    this.maxMetadataLength = maxMetadataLength;
    this.retentionMs = retentionMs;
  }

  public void apply(OffsetCommitted record) {
    pending.overtake(record.groupId(), new PartitionName(record.topic(), record.partition()));
    store(record);
  }

  public void applyPending(OffsetCommitted record, long producerId) {
    groups.ensureExists(record.groupId());
    pending.add(producerId, record);
  }

  public void applyMarker(long producerId, boolean commit) {
    pending.end(producerId, commit).forEach(this::store);
  }

  private void store(OffsetCommitted record) {
    groups.ensureExists(record.groupId());
    byGroup
        .computeIfAbsent(record.groupId(), id -> new TreeMap<>())
        .put(new PartitionName(record.topic(), record.partition()), record.offset());
  }

  public void apply(OffsetDeleted record) {
    pending.forget(record.groupId(), new PartitionName(record.topic(), record.partition()));
    Map<PartitionName, CommittedOffset> offsets = byGroup.get(record.groupId());
    if (offsets != null) {
      offsets.remove(new PartitionName(record.topic(), record.partition()));
      if (offsets.isEmpty()) {
        byGroup.remove(record.groupId());
      }
    }
  }

  /** Commits at once or, given a producer, within its transaction, which must be open. */
  public CommitResult commit(CommitRequest request, @Nullable Producer producer) {
    Errors refusal = producer == null ? admit(request) : admitToTransaction(request);
    if (refusal != Errors.NONE) {
      return CommitResult.failed(refusal);
    }
    long nowMs = effects.wallMs();
    long expireMs = expireTimestampMs(nowMs, request.retentionMs());
    List<OffsetCommitted> records = new ArrayList<>(request.entries().size());
    Set<Integer> oversized = new HashSet<>();
    for (int i = 0; i < request.entries().size(); i++) {
      CommitRequest.Entry entry = request.entries().get(i);
      String metadata = entry.metadata();
      if (metadata.length() > maxMetadataLength || !GroupRecordCodec.canStore(metadata)) {
        oversized.add(i);
        continue;
      }
      var offset =
          new CommittedOffset(
              entry.topicId(), entry.offset(), entry.leaderEpoch(), metadata, nowMs, expireMs);
      records.add(new OffsetCommitted(request.groupId(), entry.topic(), entry.partition(), offset));
    }
    Errors error = write(records, producer);
    if (error != Errors.RECORD_LIST_TOO_LARGE) {
      return new CommitResult(error, oversized);
    }
    if (!effects.admits(Demand.GROWTH)) {
      return CommitResult.failed(Errors.POLICY_VIOLATION);
    }
    LOG.warn(
        "A commit of {} offsets for group {} is too large to store. Raise max.message.bytes of __consumer_offsets.",
        records.size(),
        ConfigException.printable(request.groupId()));
    return CommitResult.failed(Errors.UNKNOWN_SERVER_ERROR);
  }

  /** Looks up the offsets of some partitions or, given null, of all. */
  public FetchedOffsets fetch(
      String groupId, @Nullable MemberClaim claim, @Nullable List<PartitionName> partitions) {
    Group group = groups.get(groupId);
    Errors refusal = group == null || claim == null ? Errors.NONE : group.admitFetch(claim);
    if (refusal != Errors.NONE) {
      return FetchedOffsets.failed(refusal);
    }
    Map<PartitionName, CommittedOffset> stored = offsetsOf(groupId);
    Map<PartitionName, CommittedOffset> found = new LinkedHashMap<>();
    Set<PartitionName> unstable = new HashSet<>();
    for (PartitionName partition : partitions == null ? stored.keySet() : partitions) {
      if (pending.anyMatch(groupId, partition, offset -> !isOrphan(partition, offset))) {
        unstable.add(partition);
      }
      CommittedOffset offset = stored.get(partition);
      if (offset != null && !isOrphan(partition, offset)) {
        found.put(partition, offset);
      }
    }
    return new FetchedOffsets(Errors.NONE, found, unstable);
  }

  /** Deletes offsets at a client's request, except those that the group's members depend on. */
  public OffsetDeletion delete(String groupId, Set<PartitionName> partitions) {
    Group group = groups.get(groupId);
    if (group == null || !group.storesOffsets()) {
      return OffsetDeletion.failed(Errors.GROUP_ID_NOT_FOUND);
    }
    Predicate<String> subscribed = group.subscribedTopics();
    if (subscribed == null) {
      return OffsetDeletion.failed(Errors.NON_EMPTY_GROUP);
    }
    Set<String> inUse =
        partitions.stream()
            .map(PartitionName::topic)
            .filter(subscribed)
            .collect(Collectors.toSet());
    boolean written =
        deleteEvenIfPending(
            groupId,
            partition -> partitions.contains(partition) && !inUse.contains(partition.topic()));
    return new OffsetDeletion(written ? Errors.NONE : Errors.UNKNOWN_SERVER_ERROR, inUse);
  }

  public void deleteAll(String groupId) {
    deleteEvenIfPending(groupId, partition -> true);
  }

  /** Writes the tombstones of offsets whose topic was deleted. */
  public void deleteOrphans(String groupId) {
    deleteWhere(groupId, this::isOrphan);
  }

  /**
   * Deletes the offsets that no member has needed for the retention time. That counts from the
   * commit or from when the group emptied, whichever is later.
   */
  public void deleteExpired(String groupId) {
    Group group = groups.get(groupId);
    if (group == null || group.isRebalancing()) {
      return;
    }
    Predicate<String> subscribed = group.subscribedTopics();
    if (subscribed == null) {
      return;
    }
    long nowMs = effects.wallMs();
    deleteWhere(
        groupId,
        (partition, offset) ->
            !subscribed.test(partition.topic()) && nowMs >= expiresAtMs(offset, group));
  }

  /** How many offsets a group has in the log, those of open transactions included. */
  public int count(String groupId) {
    return offsetsOf(groupId).size() + pending.partitionsOf(groupId).size();
  }

  private Errors admit(CommitRequest request) {
    Group group = groups.get(request.groupId());
    if (group != null) {
      Errors error = group.admitCommit(request.claim());
      for (int i = 0; error == Errors.NONE && i < request.entries().size(); i++) {
        CommitRequest.Entry entry = request.entries().get(i);
        error =
            group.admitCommitOf(
                request.claim(), new PartitionId(entry.topicId(), entry.partition()));
      }
      return error;
    }
    if (!GroupRecordCodec.canStore(request.groupId())) {
      return Errors.INVALID_GROUP_ID;
    }
    if (request.claim().generation() >= 0) {
      return Errors.GROUP_ID_NOT_FOUND;
    }
    return effects.admits(Demand.NEW_ID) ? Errors.NONE : Errors.POLICY_VIOLATION;
  }

  /**
   * A producer need not say which member it works for, and its commit cannot wait for a rebalance,
   * which may be waiting for its transaction.
   */
  private Errors admitToTransaction(CommitRequest request) {
    MemberClaim claim = request.claim();
    boolean anonymous =
        claim.generation() < 0 && claim.memberId().isEmpty() && claim.instanceId() == null;
    Group group = groups.get(request.groupId());
    if (anonymous && group != null && group.storesOffsets()) {
      return Errors.NONE;
    }
    Errors error = admit(request);
    return error == Errors.REBALANCE_IN_PROGRESS ? Errors.NONE : error;
  }

  private Errors write(List<OffsetCommitted> records, @Nullable Producer producer) {
    if (producer != null) {
      return effects.writePending(records, producer);
    }
    return effects.write(records) ? Errors.NONE : Errors.RECORD_LIST_TOO_LARGE;
  }

  private static long expireTimestampMs(long nowMs, long requestedRetentionMs) {
    return requestedRetentionMs == CommitRequest.DEFAULT_RETENTION
        ? CommittedOffset.NO_EXPIRY
        : nowMs + Math.min(requestedRetentionMs, Long.MAX_VALUE - nowMs);
  }

  private long expiresAtMs(CommittedOffset offset, Group group) {
    return offset.expireTimestampMs() != CommittedOffset.NO_EXPIRY
        ? offset.expireTimestampMs()
        : Math.max(offset.commitTimestampMs(), group.emptiedAtMs()) + retentionMs;
  }

  private boolean isOrphan(PartitionName partition, CommittedOffset offset) {
    return !offset.topicId().equals(topicIds.idOf(partition.topic()));
  }

  /** Spares a partition with a pending commit, which the tombstone would delete as well. */
  private void deleteWhere(String groupId, BiPredicate<PartitionName, CommittedOffset> doomed) {
    Set<PartitionName> spared = pending.partitionsOf(groupId);
    List<PartitionName> partitions = new ArrayList<>();
    offsetsOf(groupId)
        .forEach(
            (partition, offset) -> {
              if (!spared.contains(partition) && doomed.test(partition, offset)) {
                partitions.add(partition);
              }
            });
    writeTombstones(groupId, partitions);
  }

  private boolean deleteEvenIfPending(String groupId, Predicate<PartitionName> doomed) {
    Set<PartitionName> partitions = new TreeSet<>(offsetsOf(groupId).keySet());
    partitions.addAll(pending.partitionsOf(groupId));
    return writeTombstones(groupId, partitions.stream().filter(doomed).toList());
  }

  /** Writes each by itself, so that any number of them can be spread over batches. */
  private boolean writeTombstones(String groupId, List<PartitionName> partitions) {
    boolean allWritten = true;
    for (PartitionName partition : partitions) {
      allWritten &=
          effects.write(List.of(new OffsetDeleted(groupId, partition.topic(), partition.index())));
    }
    return allWritten;
  }

  private Map<PartitionName, CommittedOffset> offsetsOf(String groupId) {
    return byGroup.getOrDefault(groupId, Map.of());
  }
}
