package dev.freshet.server.quorum;

import static dev.freshet.server.quorum.TestCluster.eventually;
import static dev.freshet.server.quorum.TestCluster.result;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The log's promises, on real Ratis over real sockets. */
final class QuorumTest {
  @TempDir Path root;

  @Test
  void ofTwoEntriesForOneSequenceOneIsStoredAndEveryNodeSeesIt() throws Exception {
    try (var cluster = new TestCluster(root, 3)) {
      TestNode broker = cluster.addBroker(4);
      cluster.start();

      var first = broker.quorum.append(1, bytes("broker's"));
      var second = cluster.node(2).quorum.append(1, bytes("voter's"));

      assertThat(result(first)).isNotEqualTo(result(second));
      String winner = result(first) ? "broker's" : "voter's";
      String loser = result(first) ? "voter's" : "broker's";
      for (int id = 1; id <= 4; id++) {
        TestNode node = cluster.node(id);
        assertThat(result(node.quorum.latestSequence())).isEqualTo(1);
        eventually(() -> assertThat(node.texts).containsExactly(winner));
      }
      assertThat(raftLogOf(cluster.leader())).contains(winner).doesNotContain(loser);

      cluster.stop();
      cluster.start();
      eventually(() -> assertThat(broker.texts).containsExactly(winner));
    }
  }

  @Test
  void aQuestionThatTakesLongHoldsUpNothingElse() {
    try (var cluster = new TestCluster(root, 1)) {
      TestNode broker = cluster.addBroker(2);
      TestNode leader = cluster.start().leader();

      var slow = broker.quorum.ask(bytes("slow"));
      broker.write("meanwhile");

      assertThat(result(broker.quorum.ask(bytes("who")))).asString(UTF_8).isEqualTo("1");
      eventually(() -> assertThat(broker.texts).containsExactly("meanwhile"));
      assertThat(slow).isNotDone();
      leader.slowAnswer.complete(bytes("at last"));
      assertThat(result(slow)).asString(UTF_8).isEqualTo("at last");

      leader.stop();
      assertThatThrownBy(() -> result(broker.quorum.ask(bytes("who"))))
          .hasCauseInstanceOf(IOException.class);
    }
  }

  @Test
  void aFrozenLeaderIsLeftBehindWithoutWaitingForItsCallsToTimeOut() {
    try (var cluster = new TestCluster(root, 3)) {
      TestNode broker = cluster.addBroker(4);
      cluster.start();
      broker.write("before");
      for (int id = 1; id <= 3; id++) {
        TestNode voter = cluster.node(id);
        eventually(() -> assertThat(raftLogOf(voter)).contains("before"));
      }
      TestNode old = cluster.leader();

      old.freeze();
      var question = broker.quorum.ask(bytes("slow"));
      var append = broker.quorum.append(2, bytes("during"));

      assertThat(result(append)).isTrue();
      assertThatThrownBy(() -> result(question)).hasMessageContaining("new leader");
      eventually(
          () ->
              assertThat(result(broker.quorum.ask(bytes("who"))))
                  .asString(UTF_8)
                  .isEqualTo(Integer.toString(cluster.leader(old).id)));
      old.thaw();
      eventually(() -> assertThat(old.texts).containsExactly("before", "during"));
      eventually(() -> assertThat(old.leads).isFalse());
    }
  }

  @Test
  void aLeaderThatIsCutOffConfirmsNothing() {
    try (var cluster = new TestCluster(root, 3).start()) {
      TestNode old = cluster.leader();
      old.write("before");
      for (TestNode voter : cluster.votersBut(old)) {
        eventually(() -> assertThat(raftLogOf(voter)).contains("before"));
      }

      old.isolated = true;
      var read = old.quorum.latestSequence();
      var append = old.quorum.append(2, bytes("lost"));
      cluster.leader(old).write("after");

      assertThat(read).isNotCompleted();
      assertThat(append).isNotCompleted();
      old.isolated = false;
      eventually(() -> assertThat(old.texts).containsExactly("before", "after"));
    }
  }

  @Test
  @Tag("heavy")
  void largeEntriesAndSnapshotsGetThroughAndTheRaftLogIsPurged() {
    try (var cluster = new TestCluster(root, 3).start()) {
      TestNode leader = cluster.leader();
      TestNode behind = cluster.votersBut(leader).get(0);
      TestNode other = cluster.votersBut(leader).get(1);
      behind.stop();

      leader.write("x".repeat(6 << 20));
      for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 10; i++) {
          leader.write("small");
        }
        for (TestNode node : List.of(leader, other)) {
          int expected = 11 + 10 * round;
          eventually(() -> assertThat(node.texts).hasSize(expected));
          node.compact();
        }
      }
      eventually(
          () -> {
            result(leader.quorum.latestSequence()); // A snapshot is stored with the next entry.
            assertThat(raftLogOf(leader).length()).isLessThan(2 << 20);
            assertThat(leader.files("snapshot")).hasSize(1);
          });
      List<String> all = List.copyOf(leader.texts);

      // Only the voter that was behind can now complete a majority, and then only it has the entry.
      result(behind.start());
      other.stop();
      leader.write("last");
      leader.stop();
      result(other.start());
      TestNode late = cluster.addBroker(4);
      result(late.start());

      eventually(() -> assertThat(late.texts).hasSize(all.size() + 1));
      assertThat(late.texts.subList(0, all.size()).equals(all)).isTrue();
      assertThat(late.snapshotsReceived).hasValue(1);
      assertThat(behind.files("snapshot")).isNotEmpty();
    }
  }

  @Test
  void aTakenPortFailsTheStartAndNotTheJvm() throws Exception {
    try (var cluster = new TestCluster(root, 1)) {
      String listener = cluster.node(1).settings.get("listeners");
      int port = Integer.parseInt(listener.substring(listener.lastIndexOf(':') + 1));
      try (var taken = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        assertThatThrownBy(cluster::start).hasMessageContaining(port + ": the port is in use");
      }
    }
  }

  @Test
  void closingLeavesTheJvmAsItWas() {
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    var handler = Thread.getDefaultUncaughtExceptionHandler();

    try (var cluster = new TestCluster(root, 3).start()) {
      cluster.node(1).write("anything");
    }

    eventually(
        () ->
            assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !thread.getName().startsWith("CompletableFuture"))
                .isSubsetOf(threads));
    assertThat(Thread.getDefaultUncaughtExceptionHandler()).isSameAs(handler);
    assertThat(System.getProperties().stringPropertyNames())
        .noneMatch(key -> key.contains("ratis"));
  }

  private static String raftLogOf(TestNode node) throws IOException {
    var all = new StringBuilder();
    for (Path segment : node.files("log_")) {
      all.append(Files.readString(segment, ISO_8859_1));
    }
    return all.toString();
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
