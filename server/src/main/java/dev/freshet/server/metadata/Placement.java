package dev.freshet.server.metadata;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;

/** Chooses the brokers for new partitions, or checks a client's choice. */
public final class Placement {
  private Placement() {}

  /** Places more partitions beside those that a topic has. */
  static List<PartitionImage> spread(
      MetadataImage image, int count, int replicationFactor, List<PartitionImage> existing)
      throws Refusal {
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
    var dealer = new Dealer(image, brokers, existing);
    List<PartitionImage> partitions = new ArrayList<>(count);
    for (int index = 0; index < count; index++) {
      partitions.add(on(image, dealer.deal(replicationFactor), Errors.INVALID_REPLICATION_FACTOR));
    }
    return partitions;
  }

  static List<PartitionImage> asAssigned(
      MetadataImage image, List<List<Integer>> assignments, int replicationFactor) throws Refusal {
    List<PartitionImage> partitions = new ArrayList<>(assignments.size());
    for (List<Integer> replicas : assignments) {
      check(image, replicas);
      if (replicas.size() != replicationFactor) {
        throw invalid(
            "The assignment gives a partition %d replicas, but the topic's others have %d."
                .formatted(replicas.size(), replicationFactor));
      }
      partitions.add(on(image, replicas, Errors.INVALID_REPLICA_ASSIGNMENT));
    }
    return partitions;
  }

  /** Refuses what cannot be the replicas of a partition. */
  public static void check(MetadataImage image, List<Integer> replicas) throws Refusal {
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
  }

  /** A new partition, led by the first of its replicas that runs. */
  private static PartitionImage on(MetadataImage image, List<Integer> replicas, Errors ifNone)
      throws Refusal {
    List<Integer> isr = new ArrayList<>(replicas.size());
    for (int nodeId : replicas) {
      if (image.isActive(nodeId)) {
        isr.add(nodeId);
      }
    }
    if (isr.isEmpty()) {
      throw new Refusal(
          ifNone, "A new partition needs a leader, and none of brokers " + replicas + " is up.");
    }
    return new PartitionImage(replicas, isr, isr.get(0), 0, 0);
  }

  private static Refusal invalid(String message) {
    return new Refusal(Errors.INVALID_REPLICA_ASSIGNMENT, message);
  }
}
