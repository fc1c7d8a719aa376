package dev.freshet.server.metadata.cluster;

import static dev.freshet.server.metadata.cluster.TestCluster.SESSION_MS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.cluster.TestCluster.Machine;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.storage.disk.LocalDisk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Brokers come, go and fall silent. */
class LifecycleTest {
  private final TestCluster cluster = TestCluster.of(3);
  private final Machine one = cluster.machine(1);

  @BeforeEach
  void createTopic() {
    cluster.createOn(List.of(1, 2, 3), Map.of());
  }

  @Test
  void aKilledLeaderIsReplacedLongBeforeItsSessionEnds() {
    one.kill();

    assertThat(cluster.runUntil(() -> cluster.partition().leader() == 2)).isLessThan(450);
    assertThat(cluster.partition().isr()).containsExactly(2, 3);
    assertThat(cluster.partition().leaderEpoch()).isEqualTo(1);
    assertThat(cluster.image().liveBrokers()).extracting(BrokerImage::nodeId).containsExactly(2, 3);
  }

  @Test
  void aNewLeadingNodeFindsAtOnceThatTheLastOneDied() {
    cluster.quorum.elect(1);
    cluster.clock.advance(1000);
    one.kill();
    cluster.clock.advance(800);

    cluster.quorum.elect(3);

    assertThat(cluster.runUntil(() -> cluster.partition().leader() == 2)).isLessThan(20);
    assertThat(cluster.partition().isr()).containsExactly(2, 3);
  }

  @Test
  void aFrozenLeaderIsReplacedAfterItsSessionAndComesBackAsAFollower() {
    cluster.quorum.cutOff(1);

    assertThat(cluster.runUntil(() -> cluster.partition().leader() == 2))
        .isBetween(SESSION_MS - 250L, SESSION_MS + 100L);
    cluster.quorum.reconnect(1);
    cluster.runUntil(() -> cluster.image().isActive(1));
    assertThat(cluster.partition().isr()).containsExactly(2, 3);
    assertThat(cluster.fatal).isEmpty();
  }

  @Test
  void timeInWhichTheControllerStoodStillFencesNobody() {
    long before = cluster.quorum.sequence();
    List.of(1, 2, 3).forEach(cluster.quorum::cutOff);

    for (int i = 0; i < 5; i++) {
      cluster.clock.jump(60_000);
    }
    List.of(1, 2, 3).forEach(cluster.quorum::reconnect);
    cluster.clock.advance(2 * SESSION_MS);

    assertThat(cluster.quorum.sequence()).isEqualTo(before);
  }

  @Test
  void aDeposedNodeFencesNobodyWhenItIsBack() {
    long before = cluster.quorum.sequence();
    cluster.quorum.cutOff(0);
    cluster.clock.advance(2 * SESSION_MS);
    cluster.quorum.elect(2);
    cluster.clock.advance(10);

    cluster.quorum.reconnect(0);
    cluster.clock.advance(2 * SESSION_MS);

    assertThat(cluster.quorum.sequence()).isEqualTo(before);
  }

  @Test
  void anAddressThatRefusesTheControllerIsBelievedOnlyOnce() {
    one.listening = false;
    pauseForASecond(1);
    cluster.runUntil(() -> cluster.image().isActive(1));
    long before = cluster.quorum.sequence();

    pauseForASecond(1);

    assertThat(cluster.quorum.sequence()).isEqualTo(before);
  }

  private void pauseForASecond(int nodeId) {
    cluster.quorum.cutOff(nodeId);
    cluster.clock.advance(1000);
    cluster.quorum.reconnect(nodeId);
  }

  @Test
  void aQuickRestartIsNotHeldUpAndStaysFencedUntilItHasRecovered() {
    long lastEpoch = one.member.epoch();
    one.kill();

    assertThat(cluster.runUntil(one.launch()::isDone)).isLessThan(20);
    assertThat(cluster.partition().leader()).isEqualTo(2);
    cluster.clock.advance(4 * SESSION_MS);
    assertThat(cluster.image().broker(1).isLive()).isFalse();

    assertThat(cluster.runUntil(one.serve()::isDone)).isLessThan(20);
    assertThat(one.controller().image().isActive(1)).isTrue();
    assertThat(cluster.image().broker(1).epoch()).isPositive().isNotEqualTo(lastEpoch);
  }

  @Test
  void aSecondBrokerWithTheIdOfOneThatRunsIsRefused() {
    Machine second = cluster.impostor(1);
    long before = cluster.quorum.sequence();

    assertThatThrownBy(() -> cluster.finish(second.launchOn(cluster.quorum.join(101))))
        .cause()
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll("node.id 1", "host-1:9092");
    assertThat(cluster.quorum.sequence()).isEqualTo(before);
  }

  @Test
  void aBrokerThatWasReplacedWhileSilentStops() {
    cluster.quorum.cutOff(1);
    Machine second = cluster.impostor(1);
    second.port = 9999;
    cluster.finish(second.launchOn(cluster.quorum.join(101)));

    cluster.quorum.reconnect(1);
    cluster.clock.advance(SESSION_MS);

    assertThat(cluster.fatal).singleElement().asString().contains("host-1:9999");
    assertThat(cluster.image().broker(1).epoch()).isEqualTo(second.member.epoch());
  }

  @Test
  void aLateRegistrationOfAnEarlierLifeReplacesNothing() {
    var late = new Question.Register(cluster.image().broker(1), 1, BrokerLifecycle.NO_EPOCH, -1);
    one.kill();
    one.start();

    byte[] answer = cluster.finish(cluster.quorum.join(101).ask(QuestionCodec.encode(late)));

    assertThat(QuestionCodec.decodeAnswer(answer).error()).isEqualTo(Errors.STALE_BROKER_EPOCH);
    assertThat(cluster.image().broker(1).epoch()).isEqualTo(one.member.epoch());
  }

  @Test
  void aStoppingBrokerHandsOverWhatItCanAndServesTheRestToTheEnd() {
    cluster.create(new NewTopic("sole", -1, -1, List.of(List.of(1)), Map.of()));

    CompletableFuture<Void> stopped = one.member.stop();
    cluster.runUntil(() -> cluster.partition().leader() == 2);

    assertThat(cluster.image().broker(1).isStopping()).isTrue();
    assertThat(cluster.partition().isr()).containsExactly(2, 3);
    assertThat(cluster.image().topic("sole").partitions().get(0).leader()).isEqualTo(1);
    assertThat(cluster.send(2, cluster.changeTo(1, 2, 3))).isEqualTo(Errors.INELIGIBLE_REPLICA);
    assertThat(cluster.runUntil(stopped::isDone)).isBetween(250L, 350L);
    assertThat(cluster.image().broker(1).isLive()).isFalse();
    assertThat(cluster.image().topic("sole").partitions().get(0).hasLeader()).isFalse();
  }

  @Test
  void aMarkThatIsMissingOrDamagedVouchesForNoEpoch(@TempDir Path folder) throws IOException {
    var disk = new LocalDisk();
    assertThat(CleanStop.read(disk, folder)).isNegative();

    CleanStop.write(disk, folder, one.member.epoch());
    assertThat(CleanStop.read(disk, folder)).isEqualTo(one.member.epoch());

    Files.write(folder.resolve("clean-stop"), new byte[20]);
    assertThat(CleanStop.read(disk, folder)).isNegative();
  }

  @Test
  void stoppingDoesNotHangWithoutAQuorum() {
    cluster.quorum.depose();

    assertThat(cluster.runUntil(one.member.stop()::isDone)).isLessThan(SESSION_MS + 250);
  }

  @Test
  void closingReleasesAStartThatWaitsForAQuorum() {
    one.kill();
    cluster.quorum.depose();
    CompletableFuture<Void> start = one.launch();
    cluster.clock.advance(30_000);
    assertThat(start).isNotDone();

    one.kill();

    assertThat(start).isCompletedExceptionally();
  }

  @Test
  void onlyABrokerThatIsDownCanBeUnregistered() {
    one.stop();

    assertThat(
            cluster.finish(
                cluster.controller().decide(List.of(1, 1, 2), BrokerRules::unregister, false)))
        .extracting(Outcome::error)
        .containsExactly(Errors.NONE, Errors.BROKER_ID_NOT_REGISTERED, Errors.INVALID_REQUEST);
    assertThat(cluster.image().brokers()).extracting(BrokerImage::nodeId).containsExactly(2, 3);
  }

  @Test
  void leadershipReturnsToThePreferredReplicaOnceItIsInSync() {
    var balancing = new TestCluster(1, Map.of()).start(2);
    balancing.createOn(List.of(1, 2), Map.of());
    balancing.machine(1).stop();
    balancing.machine(1).start();
    balancing.clock.advance(20_000);
    assertThat(balancing.partition().leader()).isEqualTo(2);

    balancing.setIsr(1, 2);

    assertThat(balancing.runUntil(() -> balancing.partition().leader() == 1)).isLessThan(5100);
  }

  @Test
  void aProbeTellsAClosedPortFromOneThatNobodyServes() throws IOException {
    var probe = new TcpProbe(Runnable::run);
    BrokerImage broker;
    try (var unserved = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      var at = new Endpoint(unserved.getInetAddress().getHostAddress(), unserved.getLocalPort());
      BrokerImage like = cluster.image().broker(1);
      broker =
          new BrokerImage(
              1, Map.of("PLAINTEXT", at), null, Map.of(), 1, like.state(), like.traits());
      assertThat(probe.isRefused(broker)).isCompletedWithValue(false);
    }
    assertThat(probe.isRefused(broker)).isCompletedWithValue(true);
  }
}
