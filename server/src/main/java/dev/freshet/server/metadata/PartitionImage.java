package dev.freshet.server.metadata;

import java.util.List;

/**
 * Where a partition lives, and who leads it.
 *
 * @param replicas the preferred leader first; during a reassignment, the new ones and the old
 * @param isr the in-sync replicas; empty exactly if there is no leader
 * @param leader {@link #NO_LEADER} if there is none
 * @param leaderEpoch rises whenever the leader changes or restarts, or a replica is removed
 * @param partitionEpoch rises with every change to the partition
 * @param adding the replicas that a reassignment is still filling
 * @param removing the replicas that go when it ends
 * @param eligible not in sync, but holding all that is committed, since the high watermark stands
 *     still while too few are in sync. The one that left last is first
 * @param lastKnownEligible once in sync or eligible, but may have lost records since
 * @param failed the replicas whose log is offline until their broker restarts
 */
public record PartitionImage(
    List<Integer> replicas,
    List<Integer> isr,
    int leader,
    int leaderEpoch,
    int partitionEpoch,
    List<Integer> adding,
    List<Integer> removing,
    List<Integer> eligible,
    List<Integer> lastKnownEligible,
    List<Integer> failed) {
  public static final int NO_LEADER = -1;

  public PartitionImage {
    replicas = List.copyOf(replicas);
    isr = isr.equals(replicas) ? replicas : List.copyOf(isr);
    adding = List.copyOf(adding);
    removing = List.copyOf(removing);
    eligible = List.copyOf(eligible);
    lastKnownEligible = List.copyOf(lastKnownEligible);
    failed = List.copyOf(failed);
  }

  /** A partition with nothing under way and nothing amiss. */
  public PartitionImage(
      List<Integer> replicas, List<Integer> isr, int leader, int leaderEpoch, int partitionEpoch) {
    this(
        replicas,
        isr,
        leader,
        leaderEpoch,
        partitionEpoch,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of());
  }

  public boolean hasLeader() {
    return leader != NO_LEADER;
  }

  /** A replica that a reassignment is still filling is no loss. */
  public boolean isUnderReplicated() {
    return isr.size() < replicas.size() - adding.size();
  }

  public boolean isReassigning() {
    return !adding.isEmpty() || !removing.isEmpty();
  }

  /** The replicas that it has, or will have once its reassignment ends. */
  public List<Integer> targetReplicas() {
    return removing.isEmpty()
        ? replicas
        : replicas.stream().filter(nodeId -> !removing.contains(nodeId)).toList();
  }

  /** Whether the shorter constructor makes it. */
  boolean isPlain() {
    return !isReassigning()
        && eligible.isEmpty()
        && lastKnownEligible.isEmpty()
        && failed.isEmpty();
  }

  PartitionImage inNextLeaderEpoch() {
    return new PartitionImage(
        replicas,
        isr,
        leader,
        leaderEpoch + 1,
        partitionEpoch + 1,
        adding,
        removing,
        eligible,
        lastKnownEligible,
        failed);
  }

  PartitionImage withNoneEligible() {
    return new PartitionImage(
        replicas,
        isr,
        leader,
        leaderEpoch,
        partitionEpoch + 1,
        adding,
        removing,
        List.of(),
        List.of(),
        failed);
  }
}
