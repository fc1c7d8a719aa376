package dev.freshet.server.metadata;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What is placed on one broker.
 *
 * @param preferred the partitions whose first replica it is
 */
record Load(int replicas, int preferred) {
  static final Load NONE = new Load(0, 0);

  /** The loads once some partitions have been replaced with others. */
  static SortedTree<Integer, Load> after(
      SortedTree<Integer, Load> loads, List<PartitionImage> before, List<PartitionImage> after) {
    Map<Integer, Load> changes = new HashMap<>();
    for (int index = 0; index < Math.max(before.size(), after.size()); index++) {
      List<Integer> was = index < before.size() ? before.get(index).replicas() : List.of();
      List<Integer> now = index < after.size() ? after.get(index).replicas() : List.of();
      if (!was.equals(now)) {
        count(changes, was, -1);
        count(changes, now, 1);
      }
    }
    SortedTree<Integer, Load> next = loads;
    for (Map.Entry<Integer, Load> change : changes.entrySet()) {
      Load load = requireNonNullElse(loads.get(change.getKey()), NONE);
      next = next.with(change.getKey(), load.plus(change.getValue()));
    }
    return next;
  }

  private static void count(Map<Integer, Load> changes, List<Integer> replicas, int sign) {
    for (int i = 0; i < replicas.size(); i++) {
      Load sum = changes.getOrDefault(replicas.get(i), NONE);
      changes.put(replicas.get(i), sum.plus(new Load(sign, i == 0 ? sign : 0)));
    }
  }

  private Load plus(Load other) {
    return new Load(replicas + other.replicas, preferred + other.preferred);
  }
}
