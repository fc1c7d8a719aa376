package dev.freshet.testkit;

import static dev.freshet.testkit.Clients.send;
import static dev.freshet.testkit.Clients.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.freshet.testkit.junit.WithFreshet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WithFreshet(nodes = 3, topics = "orders", perClass = true)
class ClusterTest {
  private Freshet cluster;
  private Map<String, Object> client;

  @BeforeEach
  void reset(Freshet shared) {
    cluster = shared;
    cluster.reset();
    client = cluster.clientProperties();
  }

  @Test
  void aLeaderMovesToEachNodeInTurn() throws Exception {
    try (var admin = Admin.create(client)) {
      for (Node node : cluster.nodes()) {
        cluster.moveLeader("orders", 0, node);

        var topic = admin.describeTopics(List.of("orders")).allTopicNames().get().get("orders");
        assertThat(topic.partitions().get(0).leader().id()).isEqualTo(node.id());
        assertThat(topic.partitions().get(0).replicas()).hasSize(3);
        assertThat(cluster.leaderOf("orders", 0)).isSameAs(node);
        send(client, "orders", "to " + node.id());
      }
    }
    assertThat(stored(cluster, "orders")).containsExactly("to 1", "to 2", "to 3");
  }

  @Test
  void aNodeWithNoReplicaCannotLead() throws Exception {
    try (var admin = Admin.create(client)) {
      admin.createTopics(List.of(new NewTopic("narrow", Map.of(0, List.of(1, 2))))).all().get();
    }

    assertThatIllegalArgumentException()
        .isThrownBy(() -> cluster.moveLeader("narrow", 0, cluster.node(3)))
        .withMessageContaining("[1, 2]");
  }

  @Test
  void aStoppedLeaderHandsOverAndComesBack() throws Exception {
    send(client, "orders", "a");
    Node leader = cluster.leaderOf("orders", 0);

    leader.stop();
    assertThatIllegalStateException().isThrownBy(() -> cluster.moveLeader("orders", 0, leader));
    send(client, "orders", "b");
    leader.restart();

    cluster.moveLeader("orders", 0, leader);
    assertThat(stored(cluster, "orders")).containsExactly("a", "b");
  }

  @Test
  void aCrashedLeaderIsReplacedAndComesBack() throws Exception {
    send(client, "orders", "a");
    Node leader = cluster.leaderOf("orders", 0);

    leader.crash();
    assertThat(cluster.leaderOf("orders", 0)).isNotSameAs(leader);
    send(client, "orders", "b");
    leader.restart();

    cluster.moveLeader("orders", 0, leader);
    assertThat(stored(cluster, "orders")).containsExactly("a", "b");
  }

  @Test
  void anIsolatedLeaderIsReplacedAndCatchesUp() throws Exception {
    send(client, "orders", "a");
    Node leader = cluster.leaderOf("orders", 0);

    leader.isolate();
    assertThat(cluster.leaderOf("orders", 0)).isNotSameAs(leader);
    assertThat(leader.isRunning()).isTrue();
    leader.reconnect();
    send(client, "orders", "b");

    cluster.moveLeader("orders", 0, leader);
    assertThat(stored(cluster, "orders")).containsExactly("a", "b");
  }

  @Test
  void allNodesCrashAndComeBack() throws Exception {
    send(client, "orders", "a");

    cluster.nodes().forEach(Node::crash);
    assertThatIllegalStateException()
        .isThrownBy(cluster.node(1)::restart)
        .withMessageContaining("majority");
    cluster.restart();

    send(client, "orders", "b");
    assertThat(stored(cluster, "orders")).containsExactly("a", "b");
  }

  @Test
  void aDataFolderOutlivesItsCluster(@TempDir Path folder) throws Exception {
    var builder = Freshet.builder().nodes(3).dataFolder(folder);
    try (var first = builder.start()) {
      send(first.clientProperties(), "orders", "kept");
      first.node(1).stop();
      first.node(2).crash();
    }
    assertThat(cleanStopMarksIn(folder.resolve("node-1"))).isOne();
    assertThat(cleanStopMarksIn(folder.resolve("node-2"))).isZero();

    try (var second = builder.start()) {
      assertThat(stored(second, "orders")).containsExactly("kept");
    }
  }

  private static long cleanStopMarksIn(Path folder) throws Exception {
    try (var files = Files.walk(folder)) {
      return files.filter(file -> file.getFileName().toString().contains("clean-stop")).count();
    }
  }
}
