package dev.freshet.server.metadata;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;

/** Chooses the brokers for new partitions, or checks a client's choice. */
final class Placement {
  private Placement() {}

  /** Deals partitions out to the brokers in turn, going on from {@code dealtBefore} others. */
  static List<PartitionImage> spread(
      MetadataImage image, int count, int replicationFactor, int dealtBefore) throws Refusal {
    List<BrokerImage> brokers = image.brokers();
    if (replicationFactor < 1) {
      throw new Refusal(
          Errors.INVALID_REPLICATION_FACTOR,
          "The replication factor must be at least 1, or -1 for the broker's default.");
    }
    if (replicationFactor > brokers.size()) {
      throw new Refusal(
          Errors.INVALID_REPLICATION_FACTOR,
          "A replication factor of %d needs as many brokers, and the cluster has %d."
              .formatted(replicationFactor, brokers.size()));
    }
    List<PartitionImage> partitions = new ArrayList<>(count);
    for (int index = 0; index < count; index++) {
      List<Integer> replicas = new ArrayList<>(replicationFactor);
      for (int replica = 0; replica < replicationFactor; replica++) {
        replicas.add(brokers.get((dealtBefore + index + replica) % brokers.size()).nodeId());
      }
      partitions.add(PartitionImage.on(replicas));
    }
    return partitions;
  }

  static List<PartitionImage> asAssigned(
      MetadataImage image, List<List<Integer>> assignments, int replicationFactor) throws Refusal {
    List<PartitionImage> partitions = new ArrayList<>(assignments.size());
    for (List<Integer> replicas : assignments) {
      if (replicas.isEmpty()) {
        throw invalid("The assignment gives a partition no replica.");
      }
      Set<Integer> seen = new HashSet<>();
      for (int nodeId : replicas) {
        if (image.broker(nodeId) == null) {
          throw invalid("The assignment names broker " + nodeId + ", which is not in the cluster.");
        }
        if (!seen.add(nodeId)) {
          throw invalid("The assignment names broker " + nodeId + " twice for one partition.");
        }
      }
      if (replicas.size() != replicationFactor) {
        throw invalid(
            "The assignment gives a partition %d replicas, but the topic's others have %d."
                .formatted(replicas.size(), replicationFactor));
      }
      partitions.add(PartitionImage.on(replicas));
    }
    return partitions;
  }

  private static Refusal invalid(String message) {
    return new Refusal(Errors.INVALID_REPLICA_ASSIGNMENT, message);
  }
}
