package dev.freshet.server.metadata.cluster;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.metadata.ConfigResource;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.MetadataRecord;
import dev.freshet.server.metadata.MetadataRecord.LevelSupported;
import dev.freshet.server.metadata.NewPartitions;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.ProducerIdBlock;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicRef;
import dev.freshet.server.runtime.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Several nodes decide on one log. */
class SharedLogTest {
  private final TestCluster cluster = TestCluster.of(3);

  static LongStream seeds() {
    return LongStream.range(0, 20);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyAnsweredBlockOfIdsIsStoredOnceWhateverIsLostOrRepeated(long seed) {
    var faulty = new TestCluster(seed, Map.of()).start(3);
    faulty.quorum.setFaultRate(0.1);
    List<Long> firstIds = new ArrayList<>();
    for (int round = 0; round < 20; round++) {
      List<CompletableFuture<ProducerIdBlock>> blocks = new ArrayList<>();
      for (int id = 0; id <= 3; id++) {
        blocks.add(faulty.machine(id).controller().reserveProducerIds());
      }
      faulty.clock.advance(faulty.random.nextInt(5));
      faulty.quorum.elect(faulty.random.nextInt(4));
      faulty.finish(Futures.allOf(blocks)).forEach(block -> firstIds.add(block.firstId()));
    }

    assertThat(firstIds)
        .containsExactlyInAnyOrderElementsOf(
            LongStream.range(0, 80).mapToObj(n -> n * 1000).toList());
  }

  @Test
  void ofNodesThatCreateOneTopicAtOnceOneSucceedsAndAllThenShowIt() {
    List<CompletableFuture<Errors>> errors = new ArrayList<>();
    for (int id = 0; id <= 3; id++) {
      Controller controller = cluster.machine(id).controller();
      errors.add(
          create(controller, "t", false)
              .thenApply(error -> controller.image().topic("t") == null ? null : error));
    }

    assertThat(cluster.finish(Futures.allOf(errors)))
        .containsExactlyInAnyOrder(
            Errors.NONE,
            Errors.TOPIC_ALREADY_EXISTS,
            Errors.TOPIC_ALREADY_EXISTS,
            Errors.TOPIC_ALREADY_EXISTS);
  }

  @Test
  void neitherARefusalNorATrialComesFromAStaleImage() {
    cluster.create("old", 1, 1);
    Controller behind = cluster.machine(1).controller();
    cluster.quorum.setLatency(1, 80);
    cluster.finish(cluster.controller().deleteTopics(List.of(new TopicRef.ByName("old"))));
    assertThat(behind.image().topic("old")).isNotNull();
    assertThat(cluster.finish(create(behind, "old", false))).isEqualTo(Errors.NONE);

    cluster.create("new", 1, 1);
    assertThat(behind.image().topic("new")).isNull();
    assertThat(cluster.finish(create(behind, "new", true))).isEqualTo(Errors.TOPIC_ALREADY_EXISTS);
  }

  @Test
  void withoutAQuorumOperationsTimeOutTogetherAndLaterOnesWork() {
    Controller controller = cluster.machine(1).controller();
    cluster.quorum.depose();
    var all = Futures.allOf(List.of(create(controller, "a", false), create(controller, "b", true)));

    assertThat(cluster.runUntil(all::isDone)).isEqualTo(25_000);
    assertThat(all.join()).isEqualTo(nCopies(2, Errors.REQUEST_TIMED_OUT));
    cluster.quorum.elect(2);
    assertThat(cluster.finish(create(controller, "a", false))).isEqualTo(Errors.NONE);
  }

  @Test
  void aCallerCanStopWaitingWhileItsOperationGoesOn() {
    Controller controller = cluster.machine(1).controller();
    cluster.quorum.depose();

    var impatient =
        controller.orAfter(create(controller, "t", false), 100, () -> Errors.LEADER_NOT_AVAILABLE);

    assertThat(cluster.finish(impatient)).isEqualTo(Errors.LEADER_NOT_AVAILABLE);
    cluster.quorum.elect(2);
    cluster.runUntil(() -> controller.image().topic("t") != null);
  }

  @Test
  void nodesThatAreAlwaysBusyDoNotStarveOneFarAway() {
    keepBusy(cluster.controller());
    keepBusy(cluster.machine(2).controller());
    cluster.quorum.setLatency(1, 150);
    long before = cluster.quorum.sequence();

    var created = create(cluster.machine(1).controller(), "t", false);

    assertThat(cluster.runUntil(created::isDone)).isLessThan(2000);
    assertThat(created.join()).isEqualTo(Errors.NONE);
    assertThat(cluster.quorum.sequence() - before).isGreaterThan(20);
  }

  private static void keepBusy(Controller controller) {
    var unused = controller.reserveProducerIds().thenRun(() -> keepBusy(controller));
  }

  @Test
  void aNodeThatGetsASnapshotTellsItsListenersOnlyWhatChanged() {
    cluster.create("same", 1, 1);
    cluster.create("grown", 1, 1);
    Uuid replaced = cluster.create("again", 1, 1).id();
    Controller behind = cluster.machine(3).controller();
    cluster.quorum.cutOff(3);
    cluster.finish(
        cluster.controller().createPartitions(List.of(new NewPartitions("grown", 2, null)), false));
    cluster.finish(cluster.controller().deleteTopics(List.of(new TopicRef.ByName("again"))));
    cluster.create("again", 5000, 1);
    cluster.runUntil(() -> cluster.quorum.snapshotSequence() == cluster.quorum.sequence());
    List<List<?>> heard = new ArrayList<>();
    behind.subscribe(
        (next, changed, deleted) -> {
          heard.add(changed.stream().map(TopicImage::name).toList());
          heard.add(deleted.stream().map(TopicImage::id).toList());
        });
    heard.clear();

    cluster.quorum.reconnect(3);
    cluster.clock.advance(1);

    assertThat(heard).containsExactly(List.of("again", "grown"), List.of(replaced));
    assertThat(behind.image().topics()).isEqualTo(cluster.image().topics());
  }

  @Test
  void anAppendWhoseFateASnapshotHidesIsNotDecidedAgain() {
    long before = cluster.quorum.sequence();
    var created = create(cluster.machine(3).controller(), "t", false);
    cluster.runUntil(() -> cluster.quorum.sequence() > before);
    cluster.quorum.cutOff(3);
    cluster.create("wide", 5000, 1);
    cluster.runUntil(() -> cluster.quorum.snapshotSequence() == cluster.quorum.sequence());

    cluster.quorum.reconnect(3);

    assertThat(cluster.runUntil(created::isDone)).isLessThan(1100);
    assertThat(created.join()).isEqualTo(Errors.REQUEST_TIMED_OUT);
    assertThat(cluster.image().topic("t")).isNotNull();
  }

  @Test
  void aSnapshotKeepsWhatOnlyAClusterKnows() {
    cluster.createOn(List.of(1, 2), Map.of("min.insync.replicas", "2"));
    cluster.machine(2).killAndAwaitFence();
    var move = new Reassignments.Move(new PartitionName("t", 0), List.of(1, 3));
    cluster.decide(decision -> Reassignments.start(decision, List.of(move), true));
    Uuid deleted = cluster.create("gone", 1, 1).id();
    cluster.finish(cluster.controller().deleteTopics(List.of(new TopicRef.ById(deleted))));
    clear(1, deleted);
    clear(3, deleted);
    cluster.create("wide", 5000, 1);
    cluster.runUntil(() -> cluster.quorum.snapshotSequence() == cluster.quorum.sequence());

    MetadataImage before = cluster.image();
    var unused = cluster.machine(2).launch();
    cluster.clock.advance(1);

    MetadataImage restored = cluster.machine(2).controller().image();
    assertThat(restored.topics()).isEqualTo(before.topics());
    assertThat(restored.brokers()).isEqualTo(before.brokers());
    assertThat(restored.supportedLevel(0)).isEqualTo(MetadataRecord.SUPPORTED_LEVEL);
    assertThat(clear(2, deleted)).isEmpty();
  }

  @Test
  void aDecisionOfSeveralEntriesLeavesNoTraceIfItsNodeDiesMidway() {
    long before = cluster.quorum.sequence();
    var wide = new NewTopic("wide", 60_000, 3, List.of(), Map.of());
    var unused = cluster.machine(1).controller().createTopics(List.of(wide), false);
    cluster.runUntil(() -> cluster.quorum.sequence() > before);
    cluster.machine(1).killAndAwaitFence();

    assertThat(cluster.image().topic("wide")).isNull();
    cluster.create(wide);
    cluster.machine(1).start();
    assertThat(cluster.machine(1).controller().image().partitionCount()).isEqualTo(60_000);
  }

  @Test
  void aDeletedIdIsKeptUntilEveryBrokerHasClearedItOrIsUnregistered() {
    cluster.createOn(List.of(1), Map.of());
    Uuid id = cluster.image().topic("t").id();
    cluster.machine(3).killAndAwaitFence();
    cluster.finish(cluster.controller().deleteTopics(List.of(new TopicRef.ById(id))));

    assertThat(clear(1, id)).containsExactly(id);
    assertThat(clear(2, id)).containsExactly(id);
    assertThat(clear(2, id)).containsExactly(id);
    cluster.finish(cluster.controller().decide(List.of(3), BrokerRules::unregister, false));
    assertThat(clear(2, id)).isEmpty();
  }

  private Set<Uuid> clear(int nodeId, Uuid topicId) {
    Controller controller = cluster.machine(nodeId).controller();
    return cluster.finish(controller.forgetDeletedTopics(List.of(topicId))).deletedTopicIds();
  }

  @Test
  void aControllerOfLevelOneHoldsBackOnlyClientMetricsUntilItIsUnregistered() {
    cluster.decide(
        decision -> {
          decision.add(new LevelSupported(7, 1));
          return true;
        });

    assertThat(configure(ConfigResource.group("g"))).isEqualTo(Errors.NONE);
    assertThat(configure(ConfigResource.clientMetrics("s"))).isEqualTo(Errors.UNSUPPORTED_VERSION);
    assertThat(
            cluster.finish(
                cluster
                    .controller()
                    .decide(List.of(1, 7, 7), BrokerRules::unregisterController, false)))
        .extracting(Outcome::error)
        .containsExactly(
            Errors.CONTROLLER_ID_NOT_REGISTERED, Errors.NONE, Errors.CONTROLLER_ID_NOT_REGISTERED);
    assertThat(configure(ConfigResource.clientMetrics("s"))).isEqualTo(Errors.NONE);
  }

  private Errors configure(ConfigResource resource) {
    return cluster
        .finish(cluster.controller().alterConfigs(resource, current -> Map.of("k", "v"), false))
        .error();
  }

  @Test
  void noRecordIsWrittenThatANodeCannotRead() {
    cluster.decide(
        decision -> {
          decision.add(new LevelSupported(7, 0));
          return true;
        });

    var wanted = List.of(NewTopic.withDefaults("t"));
    Outcome<TopicImage> refused =
        cluster.finish(cluster.controller().createTopics(wanted, false)).get(0);

    assertThat(refused.error()).isEqualTo(Errors.UNSUPPORTED_VERSION);
    assertThat(refused.message()).contains("Node 7");
    cluster.finish(cluster.controller().decide(List.of(7), BrokerRules::unregister, false));
    assertThat(cluster.finish(create(cluster.controller(), "t", false))).isEqualTo(Errors.NONE);
  }

  private static CompletableFuture<Errors> create(
      Controller on, String name, boolean validateOnly) {
    return on.createTopics(List.of(NewTopic.withDefaults(name)), validateOnly)
        .thenApply(outcomes -> outcomes.get(0).error());
  }
}
