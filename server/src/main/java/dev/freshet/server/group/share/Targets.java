package dev.freshet.server.group.share;

import dev.freshet.server.group.assignor.AssignableTopic;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.record.ShareGroupRecord.ShareEpoch;
import dev.freshet.server.group.record.ShareGroupRecord.ShareTargetEpoch;
import dev.freshet.server.group.record.ShareGroupRecord.SharerTargeted;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.registry.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.common.Uuid;

/**
 * Keeps the members' targets in step with their subscriptions and the partitions that have state.
 */
final class Targets {
  private final Ledger ledger;

  Targets(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Raises the group's epoch if what can be assigned has changed. */
  void review(ShareGroup group, ClusterView view) throws Refusal {
    long hash = 0;
    for (String name : group.subscribedNames()) {
      AssignableTopic topic = view.topic(name);
      if (topic != null) {
        // Ids are random, so an odd multiplier made from one is as good as a hash function.
        hash +=
            (topic.id().getLeastSignificantBits() << 1 | 1) * group.initialized(topic.id()).size();
      }
    }
    if (hash != group.topicsHash) {
      ledger.write(new ShareEpoch(group.id, group.epoch + 1, hash));
    }
  }

  /**
   * Computes new targets if they are needed and due. They are written one by one, so that no batch
   * limits a group's size; if a crash keeps only some, the target epoch is still behind.
   */
  void update(ShareGroup group, ClusterView view) throws Refusal {
    if (group.epoch == group.targetEpoch || !group.pace.mayAssign(ledger.sessionTimeMs())) {
      return;
    }
    Map<String, Set<PartitionId>> targets = compute(group, view);
    int size = group.members.size() + targets.values().stream().mapToInt(Set::size).sum();
    group.pace.assigned(ledger.sessionTimeMs(), size, ledger.timingOf(group));
    for (Sharer member : group.members.values()) {
      Set<PartitionId> target = targets.getOrDefault(member.id, Set.of());
      if (!target.equals(member.target)) {
        ledger.write(new SharerTargeted(group.id, member.id, target));
      }
    }
    ledger.write(new ShareTargetEpoch(group.id, group.epoch, ledger.wallMs()));
  }

  /** Topics with the same subscribers are spread together. Most groups have one such set. */
  private static Map<String, Set<PartitionId>> compute(ShareGroup group, ClusterView view) {
    Map<Uuid, Map<String, Set<PartitionId>>> subscribers = new TreeMap<>();
    for (Sharer member : group.members.values()) {
      for (String name : member.profile.topicNames()) {
        AssignableTopic topic = view.topic(name);
        if (topic != null) {
          subscribers
              .computeIfAbsent(topic.id(), id -> new TreeMap<>())
              .put(member.id, new TreeSet<>());
        }
      }
      for (PartitionId had : member.target) {
        Set<PartitionId> inTopic = subscribers.getOrDefault(had.topicId(), Map.of()).get(member.id);
        if (inTopic != null) {
          inTopic.add(had);
        }
      }
    }
    Map<List<String>, Pool> pools = new LinkedHashMap<>();
    subscribers.forEach(
        (topicId, previous) ->
            pools
                .computeIfAbsent(List.copyOf(previous.keySet()), members -> new Pool())
                .add(topicId, group.initialized(topicId), previous));
    Map<String, Set<PartitionId>> targets = new HashMap<>();
    for (Pool pool : pools.values()) {
      addAll(targets, SharingAssignment.of(pool.previous, pool.partitions));
    }
    return targets;
  }

  private static void addAll(Map<String, Set<PartitionId>> to, Map<String, Set<PartitionId>> more) {
    more.forEach(
        (member, share) -> to.computeIfAbsent(member, id -> new TreeSet<>()).addAll(share));
  }

  private static final class Pool {
    final List<PartitionId> partitions = new ArrayList<>();
    final Map<String, Set<PartitionId>> previous = new TreeMap<>();

    void add(Uuid topicId, Set<Integer> indexes, Map<String, Set<PartitionId>> had) {
      new TreeSet<>(indexes).forEach(index -> partitions.add(new PartitionId(topicId, index)));
      addAll(previous, had);
    }
  }
}
