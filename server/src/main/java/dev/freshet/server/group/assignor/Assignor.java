package dev.freshet.server.group.assignor;

import dev.freshet.server.group.record.PartitionId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The ways to share partitions out. Each gives every subscribed partition to one subscriber. */
public enum Assignor {
  /** Evens out the members' partition counts, and moves few partitions to do so. */
  UNIFORM,
  /** Gives each member a run of each topic, the same run of topics that are co-partitioned. */
  RANGE;

  /** The name by which clients and settings ask for it. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Returns partitions by member id. A member that gets none may be absent. */
  public Map<String, Set<PartitionId>> assign(List<Cohort> cohorts) {
    List<Audience> audiences = Audience.of(cohorts);
    return switch (this) {
      case UNIFORM -> new UniformAssignment(audiences).compute();
      case RANGE -> RangeAssignment.compute(audiences);
    };
  }
}
