package dev.freshet.server.quorum;

import static dev.freshet.server.quorum.TestCluster.eventually;
import static dev.freshet.server.quorum.TestCluster.result;
import static dev.freshet.server.quorum.TestCluster.votersSeenBy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.quorum.QuorumStatus.Replica;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who gets into a cluster, and who votes in it. */
final class VotersTest {
  @TempDir Path root;

  @Test
  @Tag("heavy")
  void aWipedVoterCountsOnlyOnceItHasCaughtUpUnderANewName() throws Exception {
    try (var cluster = new TestCluster(root, 3).start()) {
      TestNode keeper = cluster.leader();
      TestNode wiped = cluster.votersBut(keeper).get(0);
      TestNode absent = cluster.votersBut(keeper).get(1);
      Uuid oldId = wiped.quorum.directoryId();
      absent.stop();
      keeper.write("kept by two");
      keeper.stop();
      wiped.wipe();

      // These two are a majority in number, and neither has the entry.
      var rebuilt = wiped.start();
      var returned = absent.start();
      assertThat(CompletableFuture.anyOf(rebuilt, returned).copy())
          .failsWithin(Duration.ofMillis(1500));

      result(keeper.start());
      result(returned);
      result(rebuilt);
      Uuid newId = wiped.quorum.directoryId();
      eventually(
          () ->
              assertThat(votersSeenBy(keeper))
                  .extracting(Replica::directoryId)
                  .hasSize(3)
                  .contains(newId)
                  .doesNotContain(oldId));
      absent.write("settled");
      keeper.stop();
      wiped.write("without the keeper");
      eventually(
          () ->
              assertThat(wiped.texts)
                  .containsExactly("kept by two", "settled", "without the keeper"));
    }
  }

  @Test
  @Tag("heavy")
  void aVoterThatLostOnlyItsCopyOfTheMetadataKeepsItsDirectoryIdButNotItsVote() throws Exception {
    try (var cluster = new TestCluster(root, 3).start()) {
      TestNode mended = cluster.node(3);
      mended.write("before");
      mended.heritage = new Heritage(mended.quorum.clusterId(), mended.quorum.directoryId(), null);
      String name = Files.readAllLines(mended.files("member").get(0)).get(0);
      mended.wipe();

      result(mended.start());

      assertThat(mended.quorum.directoryId()).isEqualTo(mended.heritage.directoryId());
      assertThat(Files.readAllLines(mended.files("member").get(0))).doesNotContain(name);
      eventually(() -> assertThat(result(mended.quorum.describe()).observers()).isEmpty());
      mended.write("settled");
      cluster.node(1).stop();
      mended.write("after");
      eventually(() -> assertThat(mended.texts).containsExactly("before", "settled", "after"));
    }
  }

  @Test
  @Tag("heavy")
  void aNewStoreAtAVotersAddressDoesNotCountForIt() throws Exception {
    try (var cluster = new TestCluster(root, 3).start()) {
      TestNode wiped = cluster.node(3);
      wiped.wipe();
      // Off its own list, it asks for no vote.
      wiped.settings.compute("controller.quorum.voters", (key, all) -> all.replaceAll(",3@.*", ""));
      result(wiped.start());
      wiped.write("by two voters");
      TestNode leader = cluster.leader();

      cluster.node(3 - leader.id).stop();

      assertThat(leader.quorum.latestSequence()).failsWithin(Duration.ofSeconds(2));
      assertThat(wiped.files("log_")).isEmpty();
    }
  }

  @Test
  void aVoterMayMoveToAnotherAddress() {
    try (var cluster = new TestCluster(root, 2).start()) {
      cluster.stop();
      String from = cluster.node(2).settings.get("listeners").substring("C://".length());
      String to = "127.0.0.1:" + TestCluster.freePort();
      for (int id = 1; id <= 2; id++) {
        cluster.node(id).settings.replaceAll((key, value) -> value.replace(from, to));
      }

      cluster.start().leader().write("needs both");

      eventually(() -> assertThat(votersSeenBy(cluster.node(1)).get(1).address()).hasToString(to));
    }
  }

  @Test
  void aSecondNodeWithAnIdIsRefused() {
    try (var cluster = new TestCluster(root, 1)) {
      cluster.addBroker(2);
      cluster.start();
      TestNode likeController = cluster.addController(1);
      TestNode likeBroker = cluster.addBroker(2);

      assertThatThrownBy(() -> result(likeController.start()))
          .hasMessageContaining("Cannot start as node 1: the controller at");
      assertThatThrownBy(() -> result(likeBroker.start()))
          .hasMessageContaining("Cannot start as node 2: another running node");
      cluster.node(2).write("still here");
    }
  }

  @Test
  void aNodeOfAnotherClusterIsRefusedEvenIfTheIdsAreTheSame() {
    try (var one = new TestCluster(root.resolve("one"), 1);
        var two = new TestCluster(root.resolve("two"), 1)) {
      TestNode broker = one.addBroker(2);
      one.node(1).settings.put("freshet.cluster.id", "same");
      two.node(1).settings.put("freshet.cluster.id", "same");
      one.start();
      two.start();
      assertThat(broker.quorum.clusterId()).isEqualTo("same");
      broker.stop();

      String key = "controller.quorum.voters";
      broker.settings.put(key, two.node(1).settings.get(key));

      assertThatThrownBy(() -> result(broker.start()))
          .hasMessageContaining("is in another cluster");
    }
  }

  @Test
  @Tag("heavy")
  void aVoteCanBeGivenTakenAwayAndGivenAgain() {
    try (var cluster = new TestCluster(root, 1)) {
      TestNode first = cluster.node(1);
      // The log so starts after a snapshot, which a returning voter is offered but has no need of.
      first.heritage = new Heritage("grown", Uuid.randomUuid(), "zero".getBytes(UTF_8));
      TestNode second = cluster.addController(2);
      cluster.start();
      first.write("one");
      Uuid firstId = first.quorum.directoryId();
      Uuid secondId = second.quorum.directoryId();
      assertThat(result(first.quorum.describe()).observers())
          .extracting(Replica::nodeId)
          .containsExactly(2);

      assertThat(result(second.quorum.addVoter(2, secondId))).isEqualTo(Verdict.DONE);
      assertThat(result(second.quorum.addVoter(2, secondId)).error())
          .isEqualTo(Errors.DUPLICATE_VOTER);
      assertThat(result(second.quorum.removeVoter(1, secondId)).error())
          .isEqualTo(Errors.VOTER_NOT_FOUND);
      assertThat(result(second.quorum.removeVoter(1, firstId))).isEqualTo(Verdict.DONE);

      assertThat(cluster.leader(first)).isSameAs(second);
      first.write("two");
      assertThat(votersSeenBy(first)).extracting(Replica::nodeId).containsExactly(2);
      assertThat(result(first.quorum.removeVoter(2, secondId)).message()).contains("no majority");
      assertThat(result(first.quorum.addVoter(7, firstId)).message())
          .contains("No running controller");

      assertThat(result(first.quorum.addVoter(1, firstId))).isEqualTo(Verdict.DONE);
      first.write("three");
      assertThat(votersSeenBy(first)).extracting(Replica::nodeId).containsExactly(1, 2);
      eventually(() -> assertThat(first.texts).containsExactly("zero", "one", "two", "three"));
    }
  }

  @Test
  void aSingleNodesMetadataBecomesThatOfThreeVoters() {
    try (var cluster = new TestCluster(root, 3)) {
      TestNode single = cluster.node(2);
      single.heritage = new Heritage("grown", Uuid.randomUuid(), "old\nolder".getBytes(UTF_8));

      cluster.start();
      eventually(() -> assertThat(votersSeenBy(single)).hasSize(3));
      single.write("new");
      single.stop();
      cluster.node(1).write("newer");

      assertThat(cluster.node(3).quorum.clusterId()).isEqualTo("grown");
      eventually(
          () -> assertThat(cluster.node(3).texts).containsExactly("old", "older", "new", "newer"));
    }
  }
}
