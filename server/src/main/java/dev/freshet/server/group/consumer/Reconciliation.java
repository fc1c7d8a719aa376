package dev.freshet.server.group.consumer;

import dev.freshet.server.group.record.Holdings;
import dev.freshet.server.group.record.Holdings.Progress;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.registry.ClusterView;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out a member's next step toward its target. A partition is handed out only while nobody
 * holds it, and is held until its member reports it gone or is removed. So it never has two owners.
 */
final class Reconciliation {
  private Reconciliation() {}

  /**
   * Returns the member's next holdings, or null if it stays as it is.
   *
   * @param knownEpoch the epoch that the member believes it has
   * @param owned what it says that it is using; null if it does not say
   */
  static @Nullable Holdings step(
      ConsumerGroup group,
      Member member,
      int knownEpoch,
      @Nullable Set<PartitionId> owned,
      ClusterView view) {
    Holdings now = member.holdings;
    if ((now.progress() == Progress.STABLE && now.epoch() == group.targetEpoch)
        || mayUse(now.revoking(), owned)) {
      return null;
    }
    Set<PartitionId> target = targetOf(group, member, view);
    Map<PartitionId, Integer> assigned = new HashMap<>();
    Map<PartitionId, Integer> surplus = new HashMap<>();
    now.assigned()
        .forEach(
            (partition, since) ->
                (target.contains(partition) ? assigned : surplus).put(partition, since));
    if (mayUse(surplus, owned)) {
      return new Holdings(now.epoch(), now.previousEpoch(), Progress.REVOKING, assigned, surplus);
    }
    for (PartitionId partition : target) {
      if (group.isFreeFor(member, partition)) {
        assigned.putIfAbsent(partition, group.targetEpoch);
      }
    }
    var next =
        new Holdings(
            group.targetEpoch,
            now.epoch() == group.targetEpoch ? now.previousEpoch() : knownEpoch,
            assigned.size() == target.size() ? Progress.STABLE : Progress.WAITING,
            assigned,
            Map.of());
    return next.equals(now) ? null : next;
  }

  /** The holdings of a static member's place while no instance is using them. */
  static Holdings vacated(Holdings holdings, int epoch) {
    Map<PartitionId, Integer> assigned = new HashMap<>();
    holdings.assigned().keySet().forEach(partition -> assigned.put(partition, Holdings.JOINING));
    return new Holdings(epoch, Holdings.JOINING, Progress.STABLE, assigned, Map.of());
  }

  private static boolean mayUse(
      Map<PartitionId, Integer> partitions, @Nullable Set<PartitionId> owned) {
    return owned == null
        ? !partitions.isEmpty()
        : !Collections.disjoint(owned, partitions.keySet());
  }

  /** A target that is waiting to be replaced may have topics that the member no longer wants. */
  private static Set<PartitionId> targetOf(ConsumerGroup group, Member member, ClusterView view) {
    if (group.epoch == group.targetEpoch) {
      return member.target;
    }
    Set<PartitionId> wanted = new HashSet<>();
    for (PartitionId partition : member.target) {
      String topic = view.nameOf(partition.topicId());
      if (topic != null && group.topics.mayInclude(member.metadata, topic)) {
        wanted.add(partition);
      }
    }
    return wanted;
  }
}
