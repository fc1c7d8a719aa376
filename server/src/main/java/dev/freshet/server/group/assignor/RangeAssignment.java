package dev.freshet.server.group.assignor;

import dev.freshet.server.group.assignor.Cohort.Subscriber;
import dev.freshet.server.group.record.PartitionId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Cuts each topic into runs, one for each subscriber in a fixed order. */
final class RangeAssignment {
  /** A static member's place depends on its instance id, which outlives its member id. */
  private static final Comparator<Subscriber> ORDER =
      Comparator.comparing((Subscriber member) -> member.instanceId() == null)
          .thenComparing(member -> Objects.requireNonNullElse(member.instanceId(), member.id()));

  private RangeAssignment() {}

  static Map<String, Set<PartitionId>> compute(List<Audience> audiences) {
    Map<String, Set<PartitionId>> targets = new HashMap<>();
    for (Audience audience : audiences) {
      List<Subscriber> members = audience.members().stream().sorted(ORDER).toList();
      for (AssignableTopic topic : audience.topics()) {
        int each = topic.partitionCount() / members.size();
        int withOneMore = topic.partitionCount() % members.size();
        for (int place = 0, next = 0; next < topic.partitionCount(); place++) {
          Set<PartitionId> target =
              targets.computeIfAbsent(members.get(place).id(), id -> new HashSet<>());
          for (int end = next + each + (place < withOneMore ? 1 : 0); next < end; next++) {
            target.add(new PartitionId(topic.id(), next));
          }
        }
      }
    }
    return targets;
  }
}
