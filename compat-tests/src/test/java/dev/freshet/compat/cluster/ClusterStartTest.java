package dev.freshet.compat.cluster;

import static dev.freshet.compat.harness.ClusterProcess.Role.BROKER;
import static dev.freshet.compat.harness.ClusterProcess.Role.CONTROLLER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Topic;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How processes in each role find one another. */
@FreshetOnly
class ClusterStartTest {
  @Test
  void aSingleNodeLoadsNoConsensusCodeAndLeavesTheControllerPortAlone(@TempDir Path folder)
      throws IOException {
    Path classes = folder.resolve("classes");
    try (var broker =
            BrokerProcess.create().jvmOptions("-Xlog:class+load:file=" + classes).start();
        var admin = broker.admin()) {
      assertThat(
              admin
                  .describeMetadataQuorum()
                  .quorumInfo()
                  .toCompletionStage()
                  .toCompletableFuture()
                  .join()
                  .leaderId())
          .isEqualTo(broker.nodeId());

      assertThatThrownBy(
              () -> new Socket(InetAddress.getLoopbackAddress(), broker.controllerPort()).close())
          .isInstanceOf(ConnectException.class);
      broker.stop();
      assertThat(Files.readAllLines(classes))
          .anyMatch(line -> line.contains("dev.freshet.server.Broker "))
          .noneMatch(
              line -> line.contains("] org.apache.ratis.") || line.contains(".ClusterNode "));
    }
  }

  @Test
  void aNodeThatWaitsSaysForWhomAndStopsCleanly() {
    try (var cluster = ClusterProcess.create(2)) {
      BrokerProcess node = cluster.node(1).launch();

      Eventually.holds(
          () ->
              assertThat(node.log())
                  .contains("Waiting for every listed controller")
                  .contains(cluster.node(2).controllerAddress() + " does not answer"));

      assertThat(node.stop()).isZero();
      assertThat(node.log()).contains("Stopped while waiting").doesNotContain("ERROR", "\tat ");
    }
  }

  @Test
  @Tag("heavy")
  void brokersMayStartBeforeTheirControllersAndFindThemByAddressAlone() throws Exception {
    var roles = List.of(CONTROLLER, CONTROLLER, BROKER, BROKER);
    try (var cluster = ClusterProcess.create(BrokerKind.selected(), roles)) {
      String servers =
          cluster.node(1).controllerAddress() + "," + cluster.node(2).controllerAddress();
      cluster
          .set("controller.quorum.voters", "")
          .set("controller.quorum.bootstrap.servers", servers);
      cluster.node(2).environment("CLUSTER_ID", "from-the-environment");
      BrokerProcess early = cluster.node(4).launch();
      Eventually.holds(() -> assertThat(early.log()).contains("Waiting for"));

      cluster.start();

      Topic topic = cluster.createTopic(1, 2, Map.of());
      try (var producer = cluster.producer(Map.of())) {
        assertThat(producer.send(new ProducerRecord<>(topic.name(), "one")).get().offset())
            .isZero();
      }
      assertThat(cluster.metadata(early).clusterId()).isEqualTo("from-the-environment");
      assertThat(cluster.metadata(early).brokers()).hasSize(2);
      assertThat(cluster.node(1).stop()).isZero();
    }
  }

  @Test
  @Tag("heavy")
  void aControllerGoesOnAfterAPauseOfOverAMinute() throws Exception {
    try (var cluster = ClusterProcess.create(1).set("freshet.quorum.enable", true).start()) {
      cluster.node(1).pause();
      Thread.sleep(62_000); // The pause is the subject, and a process cannot be told the time.
      cluster.node(1).resume();

      assertThat(cluster.leaderOf(cluster.createTopic(1, 1, Map.of()), 0)).isEqualTo(1);
      assertThat(cluster.node(1).log()).doesNotContain("shutting down");
    }
  }
}
