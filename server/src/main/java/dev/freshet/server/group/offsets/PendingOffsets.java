package dev.freshet.server.group.offsets;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.group.record.CommittedOffset;
import dev.freshet.server.group.record.GroupRecord.OffsetCommitted;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The offsets that were committed in transactions which are still open. Owned by the executor of
 * their coordinator partition.
 *
 * <p>Of two commits for a partition the later record wins, whichever marker comes first, because
 * that is the one that compaction keeps.
 */
final class PendingOffsets {
  /** For each group and partition, the commit of each producer, in the order of the log. */
  private final Map<String, Map<PartitionName, Map<Long, Commit>>> byGroup = new HashMap<>();

  private final Map<Long, Set<Commit>> byProducer = new HashMap<>();

  void add(long producerId, OffsetCommitted record) {
    var commit = new Commit(record);
    Map<Long, Commit> rivals =
        byGroup
            .computeIfAbsent(record.groupId(), id -> new HashMap<>())
            .computeIfAbsent(commit.partition, partition -> new LinkedHashMap<>());
    Set<Commit> own = byProducer.computeIfAbsent(producerId, id -> new HashSet<>());
    own.remove(rivals.remove(producerId));
    own.add(commit);
    rivals.put(producerId, commit);
  }

  /** Notes a plain commit, which comes after all that are pending. */
  void overtake(String groupId, PartitionName partition) {
    for (Commit commit : commitsFor(groupId, partition).values()) {
      commit.overtaken = true;
    }
  }

  /** Notes a tombstone. */
  void forget(String groupId, PartitionName partition) {
    commitsFor(groupId, partition)
        .forEach((producerId, commit) -> requireNonNull(byProducer.get(producerId)).remove(commit));
    dropPartition(groupId, partition);
  }

  /** Ends a producer's transaction, and returns the commits that now count. */
  List<OffsetCommitted> end(long producerId, boolean committed) {
    List<OffsetCommitted> winners = new ArrayList<>();
    for (Commit commit :
        Objects.requireNonNullElse(byProducer.remove(producerId), Set.<Commit>of())) {
      Map<Long, Commit> rivals = commitsFor(commit.record.groupId(), commit.partition);
      if (committed && !commit.overtaken) {
        winners.add(commit.record);
        rivals.values().stream()
            .takeWhile(rival -> !rival.equals(commit))
            .forEach(rival -> rival.overtaken = true);
      }
      rivals.remove(producerId);
      if (rivals.isEmpty()) {
        dropPartition(commit.record.groupId(), commit.partition);
      }
    }
    return winners;
  }

  Set<PartitionName> partitionsOf(String groupId) {
    return byGroup.getOrDefault(groupId, Map.of()).keySet();
  }

  boolean anyMatch(String groupId, PartitionName partition, Predicate<CommittedOffset> test) {
    return commitsFor(groupId, partition).values().stream()
        .anyMatch(commit -> test.test(commit.record.offset()));
  }

  private Map<Long, Commit> commitsFor(String groupId, PartitionName partition) {
    return byGroup.getOrDefault(groupId, Map.of()).getOrDefault(partition, Map.of());
  }

  private void dropPartition(String groupId, PartitionName partition) {
    Map<PartitionName, Map<Long, Commit>> partitions = byGroup.get(groupId);
    if (partitions != null && partitions.remove(partition) != null && partitions.isEmpty()) {
      byGroup.remove(groupId);
    }
  }

  private static final class Commit {
    final OffsetCommitted record;
    final PartitionName partition;
    boolean overtaken;

    Commit(OffsetCommitted record) {
      this.record = record;
      partition = new PartitionName(record.topic(), record.partition());
    }
  }
}
