package dev.freshet.server.group.assignor;

import dev.freshet.server.group.record.PartitionId;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Members that subscribe to the same topics. Most groups are one cohort. */
public record Cohort(Collection<AssignableTopic> topics, List<Subscriber> members) {
  /** A member, and the partitions that the last assignment gave it. */
  public record Subscriber(String id, @Nullable String instanceId, Set<PartitionId> previous) {}
}
