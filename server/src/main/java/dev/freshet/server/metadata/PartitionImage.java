package dev.freshet.server.metadata;

import java.util.List;

/**
 * Where a partition lives, and who leads it.
 *
 * @param isr the in-sync replicas
 * @param leaderEpoch rises whenever a broker takes up leadership, also anew after a restart
 * @param partitionEpoch rises with every change to the partition
 */
public record PartitionImage(
    List<Integer> replicas, List<Integer> isr, int leader, int leaderEpoch, int partitionEpoch) {
  public PartitionImage {
    replicas = List.copyOf(replicas);
    isr = List.copyOf(isr);
  }

  /** A new partition, led by its first replica. */
  static PartitionImage on(List<Integer> replicas) {
    return new PartitionImage(replicas, replicas, replicas.get(0), 0, 0);
  }

  PartitionImage inNextLeaderEpoch() {
    return new PartitionImage(replicas, isr, leader, leaderEpoch + 1, partitionEpoch + 1);
  }
}
