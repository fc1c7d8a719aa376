package dev.freshet.server.metadata.cluster;

import static dev.freshet.server.metadata.PartitionImage.NO_LEADER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.metadata.ConfigResource;
import dev.freshet.server.metadata.IsrChange;
import dev.freshet.server.metadata.LogPositions.Position;
import dev.freshet.server.metadata.MetadataImage;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may be in sync, and who may lead. R2. */
class TrustTest {
  private static final Map<String, String> TWO = Map.of("min.insync.replicas", "2");
  private static final Map<String, String> TWO_AND_LAX =
      Map.of("min.insync.replicas", "2", "flush.messages", "1000");
  private static final List<Integer> ALL = List.of(1, 2, 3);

  private final TestCluster cluster = TestCluster.of(3);

  @Test
  void aChangeOfTheInSyncSetMustBuildOnThePresentState() {
    cluster.createOn(List.of(1, 2), Map.of());
    IsrChange shrink = cluster.changeTo(1);

    assertThat(cluster.send(2, cluster.changeTo(2))).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(cluster.send(1, cluster.changeTo(2))).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(cluster.send(1, cluster.changeTo(1, 3))).isEqualTo(Errors.INVALID_REQUEST);
    cluster.setIsr(1, 2);
    assertThat(cluster.send(1, shrink)).isEqualTo(Errors.INVALID_UPDATE_VERSION);
    assertThat(cluster.partition().leaderEpoch()).isZero();
    restart(1);
    assertThat(cluster.send(1, shrink)).isEqualTo(Errors.FENCED_LEADER_EPOCH);
  }

  @Test
  void aFollowerThatRestartedSinceItCaughtUpIsNotTakenIn() {
    cluster.createOn(ALL, Map.of());
    cluster.setIsr(1, 2);
    IsrChange expand = cluster.changeTo(1, 2, 3);
    restart(3);

    assertThat(cluster.send(1, expand)).isEqualTo(Errors.INELIGIBLE_REPLICA);
    assertThat(cluster.partition().isr()).containsExactly(1, 2);
  }

  @Test
  void aRefusedChangeCannotSucceedLater() {
    cluster.createOn(ALL, Map.of());
    cluster.quorum.cutOff(3);
    cluster.runUntil(() -> !cluster.image().isActive(3));
    IsrChange expand = cluster.changeTo(1, 2, 3);
    assertThat(cluster.send(1, expand)).isEqualTo(Errors.INELIGIBLE_REPLICA);

    cluster.quorum.reconnect(3);
    cluster.runUntil(() -> cluster.image().isActive(3));

    assertThat(cluster.send(1, expand)).isEqualTo(Errors.INVALID_UPDATE_VERSION);
  }

  @Test
  void aReplicaThatLeftBelowTheMinimumMayLeadAndOneThatLeftBeforeMayNot() {
    cluster.createOn(ALL, TWO);
    cluster.setIsr(1, 3);
    assertThat(cluster.partition().eligible()).isEmpty();
    cluster.setIsr(1);
    assertThat(cluster.partition().eligible()).containsExactly(3);

    kill(1);
    assertThat(cluster.partition().leader()).isEqualTo(3);
    kill(3);
    assertNoLeaderComes();
    assertThat(cluster.partition().eligible()).containsExactly(3, 1);

    cluster.machine(1).start();
    assertThat(cluster.partition().leader()).isEqualTo(1);
    cluster.setIsr(1, 2);
    assertThat(cluster.partition().eligible()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void loweringTheMinimumEndsEligibility(boolean onTheTopic) {
    var resource = onTheTopic ? ConfigResource.topic("t") : ConfigResource.CLUSTER;
    cluster.createOn(List.of(1, 2), Map.of());
    cluster.configure(resource, TWO);
    cluster.setIsr(1);
    assertThat(cluster.partition().eligible()).containsExactly(2);

    cluster.configure(resource, Map.of());
    cluster.configure(resource, TWO);
    kill(1);

    assertNoLeaderComes();
  }

  @Test
  void allNodesAgreeOnTheMinimumThoughTheirFilesDoNot() {
    cluster.machine(2).ownSettings.put("min.insync.replicas", "5");
    restart(2);
    cluster.createOn(ALL, Map.of());

    for (int id = 0; id <= 3; id++) {
      MetadataImage image = cluster.machine(id).controller().image();
      assertThat(image.minInSyncReplicas(image.topic("t"), cluster.partition())).isEqualTo(3);
    }
  }

  @Test
  void aCrashCostsNoTrustWhereEveryWriteIsSynced() {
    cluster.createOn(ALL, TWO);
    kill(1, 2, 3);

    cluster.machine(2).start();

    assertThat(cluster.partition().leader()).isEqualTo(2);
  }

  @Test
  void aCleanStopCostsNoTrustButOnlyTheLatestCounts() {
    cluster.createOn(ALL, TWO_AND_LAX);
    ALL.forEach(id -> cluster.machine(id).stop());
    cluster.machine(2).start();
    assertThat(cluster.partition().leader()).isEqualTo(2);

    restart(2);

    assertNoLeaderComes();
    cluster.machine(3).start();
    assertThat(cluster.partition().leader()).isEqualTo(3);
  }

  @Test
  void turningSyncsOnDoesNotVouchForWhatCameBefore() {
    cluster.createOn(ALL, TWO_AND_LAX);
    kill(1, 2, 3);
    cluster.configure(ConfigResource.topic("t"), TWO);

    cluster.machine(3).start();

    assertNoLeaderComes();
  }

  @Test
  void whenNobodyIsTrustedTheLastCandidatesAreAwaitedAndTheLongestLogLeads() {
    cluster.createOn(ALL, TWO_AND_LAX);
    kill(1, 2, 3);
    cluster.machine(2).logEnd = new Position(2, 50, true);
    cluster.machine(3).logEnd = new Position(1, 90, true);

    cluster.machine(3).start();
    assertNoLeaderComes();
    cluster.finish(cluster.machine(2).launch());
    assertNoLeaderComes();
    assertThat(cluster.partition().lastKnownEligible()).containsExactlyInAnyOrder(2, 3);
    cluster.quorum.elect(3);
    cluster.finish(cluster.machine(2).serve());

    assertThat(awaitLeader()).isEqualTo(2);
    assertThat(cluster.partition().lastKnownEligible()).isEmpty();
  }

  @Test
  void anotherReplicaThatIsStillRecoveringIsHeardToo() {
    cluster.createOn(ALL, Map.of("flush.messages", "1000"));
    kill(1, 2, 3);
    cluster.machine(1).logEnd = new Position(0, 90, true);
    cluster.finish(cluster.machine(1).launch());

    cluster.machine(3).start();
    assertNoLeaderComes();
    cluster.finish(cluster.machine(1).serve());

    assertThat(awaitLeader()).isEqualTo(1);
  }

  @Test
  void aWipedReplicaNeverLeadsAheadOfOneWithData() {
    cluster.createOn(List.of(1, 2), Map.of());
    kill(2, 1);
    cluster.machine(1).wipe();

    cluster.machine(1).start();
    assertNoLeaderComes();
    cluster.machine(2).start();

    assertThat(awaitLeader()).isEqualTo(2);
  }

  @Test
  void aSoleReplicaAlwaysLeadsAgainInANewEpoch() {
    cluster.createOn(List.of(1), TWO_AND_LAX);
    cluster.machine(1).wipe();

    restart(1);

    assertThat(cluster.partition().leader()).isEqualTo(1);
    assertThat(cluster.partition().leaderEpoch()).isPositive();
  }

  @Test
  void anUncleanElectionHappensOnlyOnceItIsConfiguredAndTakesTheLongestLog() {
    cluster.createOn(ALL, Map.of());
    cluster.machine(3).logEnd = new Position(0, 7, true);
    cluster.setIsr(1);
    kill(1);
    cluster.finish(cluster.controller().decide(List.of(1), BrokerRules::unregister, false));
    assertNoLeaderComes();

    cluster.configure(ConfigResource.topic("t"), Map.of("unclean.leader.election.enable", "true"));

    assertThat(awaitLeader()).isEqualTo(3);
  }

  @Test
  void anOperatorsElectionsSayWhyTheyCannotBeHeld() {
    cluster.createOn(List.of(1, 2), Map.of());
    assertThat(elect(Elections.Type.PREFERRED)).isEqualTo(Errors.ELECTION_NOT_NEEDED);
    assertThat(elect(Elections.Type.UNCLEAN)).isEqualTo(Errors.ELECTION_NOT_NEEDED);
    kill(1, 2);
    assertThat(elect(Elections.Type.UNCLEAN)).isEqualTo(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE);
    cluster.machine(1).start();
    assertThat(elect(Elections.Type.PREFERRED)).isEqualTo(Errors.PREFERRED_LEADER_NOT_AVAILABLE);

    assertThat(elect(Elections.Type.UNCLEAN)).isEqualTo(Errors.NONE);

    assertThat(cluster.partition().isr()).containsExactly(1);
    assertThat(cluster.partition().eligible()).isEmpty();
  }

  @Test
  void aReplicaWhoseLogFailedIsOutUntilItsBrokerRestarts() {
    cluster.createOn(ALL, Map.of());

    cluster.machine(1).controller().replicaFailed(cluster.image().topic("t").id(), 0);
    cluster.runUntil(() -> cluster.partition().leader() == 2);

    assertThat(cluster.partition().failed()).containsExactly(1);
    assertThat(cluster.send(2, cluster.changeTo(1, 2, 3))).isEqualTo(Errors.INELIGIBLE_REPLICA);
    restart(1);
    cluster.setIsr(1, 2, 3);
  }

  private Errors elect(Elections.Type type) {
    var names = List.of(new PartitionName("t", 0));
    return cluster.decide(decision -> Elections.hold(decision, type, names)).get(0).error();
  }

  private void kill(int... ids) {
    for (int id : ids) {
      cluster.machine(id).killAndAwaitFence();
    }
  }

  private void restart(int id) {
    cluster.machine(id).kill();
    cluster.machine(id).start();
  }

  private void assertNoLeaderComes() {
    cluster.clock.advance(20_000);
    assertThat(cluster.partition().leader()).isEqualTo(NO_LEADER);
  }

  private int awaitLeader() {
    cluster.runUntil(() -> cluster.partition().hasLeader());
    return cluster.partition().leader();
  }
}
