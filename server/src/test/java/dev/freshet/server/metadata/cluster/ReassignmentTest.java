package dev.freshet.server.metadata.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class ReassignmentTest {
  private static final Map<String, String> TWO = Map.of("min.insync.replicas", "2");

  private final TestCluster cluster = TestCluster.of(4);

  @Test
  void theOldReplicasGoOnlyOnceAllNewOnesAreInSync() {
    cluster.createOn(List.of(1, 2), Map.of());

    assertThat(move(List.of(3, 4))).isEqualTo(Errors.NONE);
    cluster.setIsr(1, 2, 4);
    assertThat(cluster.partition().replicas()).containsExactly(3, 4, 1, 2);
    assertThat(cluster.partition().adding()).containsExactly(3, 4);
    assertThat(cluster.partition().removing()).containsExactly(1, 2);
    assertThat(cluster.partition().leaderEpoch()).isZero();
    cluster.setIsr(1, 2, 3, 4);

    assertThat(cluster.partition())
        .isEqualTo(new PartitionImage(List.of(3, 4), List.of(3, 4), 3, 1, 3));
  }

  @Test
  void aRemovalWaitsUntilEnoughOfThoseWhoStayAreInSync() {
    cluster.createOn(List.of(1, 2, 3), TWO);
    cluster.setIsr(1, 2);

    move(List.of(2, 3));
    assertThat(cluster.partition().removing()).containsExactly(1);
    cluster.setIsr(1, 2, 3);

    assertThat(cluster.partition().replicas()).containsExactly(2, 3);
  }

  @Test
  void replicasThatAreStillBeingAddedDoNotRaiseTheMinimum() {
    cluster.createOn(List.of(1), TWO);

    move(List.of(1, 2, 3));
    assertThat(minimum("t")).isEqualTo(1);
    cluster.setIsr(1, 2, 3);

    assertThat(minimum("t")).isEqualTo(2);
    assertThat(cluster.partition().leaderEpoch()).isZero();
  }

  @Test
  void aNewOrderNeedsNoCopyAndMovesNoLeader() {
    cluster.createOn(List.of(1, 2), Map.of());

    move(List.of(2, 1));

    assertThat(cluster.partition())
        .isEqualTo(new PartitionImage(List.of(2, 1), List.of(2, 1), 1, 0, 1));
  }

  @Test
  void aNewTargetDropsTheEmptyReplicasOfTheLast() {
    cluster.createOn(List.of(1), Map.of());
    move(List.of(2, 3));
    cluster.setIsr(1, 2);

    move(List.of(4));

    assertThat(cluster.partition().adding()).containsExactly(4);
    assertThat(cluster.partition().removing()).containsExactly(1, 2);
  }

  @Test
  void aMoveCanBeCancelledUnlessOnlyTheNewReplicasHoldEverything() {
    cluster.createOn(List.of(1), Map.of());
    assertThat(move(null)).isEqualTo(Errors.NO_REASSIGNMENT_IN_PROGRESS);
    move(List.of(2, 3));
    cluster.setIsr(1, 2);
    cluster.machine(1).killAndAwaitFence();
    assertThat(move(null)).isEqualTo(Errors.INVALID_REPLICA_ASSIGNMENT);
    cluster.machine(1).start();
    cluster.setIsr(1, 2);

    assertThat(move(null)).isEqualTo(Errors.NONE);

    assertThat(cluster.partition().replicas()).containsExactly(1);
    assertThat(cluster.partition().leader()).isEqualTo(1);
    assertThat(cluster.partition().isReassigning()).isFalse();
  }

  @Test
  void aBadTargetChangesNothing() {
    cluster.createOn(List.of(1), Map.of());
    PartitionImage before = cluster.partition();
    var moves =
        List.of(
            new Reassignments.Move(new PartitionName("t", 0), List.of()),
            new Reassignments.Move(new PartitionName("t", 0), List.of(9)),
            new Reassignments.Move(new PartitionName("t", 0), List.of(2, 2)),
            new Reassignments.Move(new PartitionName("t", 0), List.of(1, 2)),
            new Reassignments.Move(new PartitionName("t", 1), List.of(2)),
            new Reassignments.Move(new PartitionName("other", 0), List.of(2)));

    assertThat(
            cluster.<List<Outcome<Reassignments.Move>>>decide(
                decision -> Reassignments.start(decision, moves, false)))
        .extracting(Outcome::error)
        .containsExactly(
            Errors.INVALID_REPLICA_ASSIGNMENT,
            Errors.INVALID_REPLICA_ASSIGNMENT,
            Errors.INVALID_REPLICA_ASSIGNMENT,
            Errors.INVALID_REPLICATION_FACTOR,
            Errors.UNKNOWN_TOPIC_OR_PARTITION,
            Errors.UNKNOWN_TOPIC_OR_PARTITION);
    assertThat(cluster.partition()).isEqualTo(before);
  }

  @Test
  void theCoordinatorsTopicsGrowWithTheClusterUpToTheirSettings() {
    var growing = TestCluster.of(1);
    List<String> names = List.of(TopicNames.CONSUMER_OFFSETS, TopicNames.TRANSACTION_STATE);
    names.forEach(name -> growing.finish(growing.controller().ensureInternalTopic(name)));

    for (int id = 2; id <= 4; id++) {
      growing.machine(id).start();
      growing.clock.advance(20);
    }
    assertThat(minimum(growing, TopicNames.TRANSACTION_STATE)).isEqualTo(1);
    growing.syncAll();

    assertThat(minimum(growing, TopicNames.TRANSACTION_STATE)).isEqualTo(2);
    for (String name : names) {
      assertThat(growing.image().topic(name).partitions())
          .allMatch(
              partition -> partition.isr().equals(List.of(1, 2, 3)) && !partition.isReassigning());
    }
  }

  private Errors move(List<Integer> target) {
    var moves = List.of(new Reassignments.Move(new PartitionName("t", 0), target));
    return cluster.decide(decision -> Reassignments.start(decision, moves, true)).get(0).error();
  }

  private int minimum(String topic) {
    return minimum(cluster, topic);
  }

  private static int minimum(TestCluster in, String name) {
    TopicImage topic = in.image().topic(name);
    return in.image().minInSyncReplicas(topic, topic.partitions().get(0));
  }
}
