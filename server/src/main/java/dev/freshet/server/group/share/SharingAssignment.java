package dev.freshet.server.group.share;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.group.record.PartitionId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * Spreads partitions over the members that may all have them. Each partition gets the same number
 * of members, the fewest that leave nobody idle. Members differ by one partition at most, and keep
 * as much of what they had as that allows.
 */
final class SharingAssignment {
  private final Map<String, Set<PartitionId>> shares = new LinkedHashMap<>();
  private final Map<PartitionId, Integer> freeSeats = new LinkedHashMap<>();

  private SharingAssignment() {}

  /** Takes at least one member, each with the partitions that it had. */
  static Map<String, Set<PartitionId>> of(
      Map<String, Set<PartitionId>> previous, List<PartitionId> partitions) {
    var assignment = new SharingAssignment();
    previous.keySet().forEach(member -> assignment.shares.put(member, new HashSet<>()));
    if (!partitions.isEmpty()) {
      int seatsEach = (previous.size() + partitions.size() - 1) / partitions.size();
      partitions.forEach(partition -> assignment.freeSeats.put(partition, seatsEach));
      assignment.keep(previous, seatsEach * partitions.size());
      assignment.fill();
    }
    return assignment.shares;
  }

  private void keep(Map<String, Set<PartitionId>> previous, int seats) {
    int least = seats / shares.size();
    shares.forEach((member, share) -> keepUpTo(least, share, requireNonNull(previous.get(member))));
    int spare = seats % shares.size();
    for (var member : shares.entrySet()) {
      Set<PartitionId> share = member.getValue();
      if (spare > 0 && share.size() == least) {
        keepUpTo(least + 1, share, requireNonNull(previous.get(member.getKey())));
        spare -= share.size() - least;
      }
    }
  }

  private void keepUpTo(int count, Set<PartitionId> share, Set<PartitionId> had) {
    for (PartitionId partition : had) {
      int free = freeSeats.getOrDefault(partition, 0);
      if (share.size() < count && free > 0 && share.add(partition)) {
        freeSeats.put(partition, free - 1);
      }
    }
  }

  /** Gives each free seat to the member with the fewest that is not at that partition yet. */
  private void fill() {
    var byLoad = new PriorityQueue<Set<PartitionId>>(Comparator.comparingInt(Set::size));
    byLoad.addAll(shares.values());
    freeSeats.forEach(
        (partition, seats) -> {
          List<Set<PartitionId>> taken = new ArrayList<>();
          for (int free = seats; free > 0; ) {
            Set<PartitionId> share = byLoad.remove();
            free -= share.add(partition) ? 1 : 0;
            taken.add(share);
          }
          byLoad.addAll(taken);
        });
  }
}
