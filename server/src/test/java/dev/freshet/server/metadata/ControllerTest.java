package dev.freshet.server.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ControllerTest {
  private Node node;

  @BeforeEach
  void start(@TempDir Path directory) throws Exception {
    node = new Node(directory, Map.of("freshet.max.partitions", "30000"));
    node.register(Node.ID);
  }

  @AfterEach
  void stop() throws IOException {
    node.close();
  }

  @Test
  void aListenerHearsOfAChangeAfterItIsSyncedAndBeforeTheImageShowsIt() {
    node.create("old", 1);
    List<String> heard = new ArrayList<>();
    node.controller.subscribe(
        (next, changed, deleted) -> {
          assertThat(node.disk.changes()).endsWith("write", "sync");
          heard.add(
              "%s changed, %s deleted, %s shown, %s next"
                  .formatted(
                      names(changed), names(deleted), node.topicNames(), names(next.topics())));
        });

    node.create("new", 1);
    node.delete("old");
    node.create("new", 1);

    assertThat(heard)
        .containsExactly(
            "[old] changed, [] deleted, [old] shown, [old] next",
            "[new] changed, [] deleted, [old] shown, [new, old] next",
            "[] changed, [old] deleted, [new, old] shown, [new] next");
  }

  @Test
  void aListenerThatFailsIsABrokenInvariantButTheChangeStands() {
    node.controller.subscribe(
        (next, changed, deleted) -> {
          if (!changed.isEmpty()) {
            throw new IllegalStateException("planted");
          }
        });

    assertThatThrownBy(() -> node.create("topic", 1)).isInstanceOf(AssertionError.class);
    assertThat(node.topicNames()).containsExactly("topic");
  }

  @Test
  void oneSmallRecordRaisesTheEpochsOfWhatABrokerLeads() throws Exception {
    node.register(2);
    node.create("wide", 2_000);
    long sizeBefore = Files.size(node.file);

    node.register(Node.ID);

    assertThat(Files.size(node.file) - sizeBefore).isLessThan(100);
    node.restart();
    assertThat(node.image().topic("wide").partitions())
        .extracting(p -> List.of(p.leader(), p.leaderEpoch(), p.partitionEpoch()))
        .containsOnly(List.of(Node.ID, 1, 1), List.of(2, 0, 0));
  }

  @Test
  void theLastRegistrationIsShownUntilTheNext() throws Exception {
    var directories = Map.of(new Uuid(7, 7), "/data/a");
    node.controller.registerBroker(Node.ID, Map.of(), "left", directories).join();

    node.restart();

    assertThat(node.image().brokers())
        .containsExactly(new BrokerImage(Node.ID, Map.of(), "left", directories));
  }

  @Test
  void aDeletedIdIsRememberedUntilItIsForgottenAndNotGivenAgain() throws Exception {
    Uuid kept = node.create("kept", 1).value().id();
    Uuid deleted = node.create("topic", 1).value().id();
    node.delete("topic");
    node.restart();

    assertThat(node.create("topic", 1).value().id()).isNotIn(kept, deleted);
    assertThat(node.image().topic(deleted)).isNull();
    assertThat(node.image().deletedTopicIds()).containsExactly(deleted);
    node.controller.forgetDeletedTopics(List.of(deleted)).join();
    node.restart();
    assertThat(node.image().deletedTopicIds()).isEmpty();
  }

  @Test
  void eachTopicOfARequestSeesTheOnesBeforeIt() {
    var wanted = Stream.of("a.b_c", "a_b.c", "a_b_c", "a.b_c").map(NewTopic::withDefaults).toList();

    assertThat(node.controller.createTopics(wanted, false).join())
        .extracting(Outcome::error)
        .containsExactly(
            Errors.NONE,
            Errors.INVALID_TOPIC_EXCEPTION,
            Errors.INVALID_TOPIC_EXCEPTION,
            Errors.TOPIC_ALREADY_EXISTS);
  }

  @Test
  void thePartitionLimitCountsEveryTopicAndDeletionMakesRoom() {
    node.create("big", 29_998);
    node.create("small", 1);

    assertThat(node.create("huge", Integer.MAX_VALUE).message()).contains("freshet.max.partitions");
    assertThat(node.grow("small", 3).error()).isEqualTo(Errors.POLICY_VIOLATION);
    assertThat(node.grow("small", 2).error()).isEqualTo(Errors.NONE);
    assertThat(node.create("more", 1).error()).isEqualTo(Errors.POLICY_VIOLATION);
    node.delete("small");
    assertThat(node.create("more", 2).error()).isEqualTo(Errors.NONE);
  }

  @Test
  void theOffsetsTopicHasAsManyReplicasAsThereAreBrokersUpToItsFactor() {
    assertThat(offsetsTopic().partitions()).hasSize(50).allMatch(p -> p.replicas().size() == 1);
    assertThat(offsetsTopic().configs()).containsEntry("cleanup.policy", "compact");
    assertThat(offsetsTopic()).isSameAs(offsetsTopic());

    node.delete(TopicNames.CONSUMER_OFFSETS);
    List.of(2, 3, 4).forEach(node::register);

    assertThat(offsetsTopic().partitions()).allMatch(p -> Set.copyOf(p.replicas()).size() == 3);
  }

  private TopicImage offsetsTopic() {
    return node.controller.ensureInternalTopic(TopicNames.CONSUMER_OFFSETS).join().value();
  }

  @Test
  void aBrokersConfigsOutrankTheClustersAndApplyToNewTopics() throws Exception {
    node.configure(ConfigResource.CLUSTER, Map.of("num.partitions", "2"));
    node.configure(ConfigResource.broker(Node.ID), Map.of("num.partitions", "3"));
    node.configure(ConfigResource.broker(Node.ID + 1), Map.of("num.partitions", "4"));
    node.restart();

    assertThat(node.create("first", NewTopic.DEFAULT).value().partitions()).hasSize(3);
    node.configure(ConfigResource.broker(Node.ID), Map.of());
    BrokerConfig config = node.image().brokerConfig();
    assertThat(node.create("second", NewTopic.DEFAULT).value().partitions()).hasSize(2);
    assertThat(node.image().brokerConfig()).isSameAs(config);
  }

  @Test
  void aRefusedFailedValidatedOrEmptyEditWritesNothing() {
    node.create("topic", 1);
    var topic = ConfigResource.topic("topic");
    var configs = Map.of("retention.ms", "5");
    node.configure(topic, configs);
    node.disk.changes().clear();
    ConfigEdit refusing =
        current -> {
          throw new Refusal(Errors.INVALID_REQUEST, "saw " + current);
        };
    ConfigEdit failing =
        current -> {
          throw new IllegalStateException("planted");
        };

    assertThat(node.controller.alterConfigs(topic, refusing, false).join().message())
        .isEqualTo("saw {retention.ms=5}");
    assertThat(node.controller.alterConfigs(topic, failing, false)).isCompletedExceptionally();
    assertThat(node.controller.alterConfigs(topic, current -> Map.of(), true).join().value())
        .isEmpty();
    assertThat(node.configure(topic, Map.of("retention.ms", "soon")).error())
        .isEqualTo(Errors.INVALID_CONFIG);
    assertThat(node.configure(ConfigResource.topic("absent"), configs).error())
        .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
    assertThat(node.configure(topic, configs).value()).isEqualTo(configs);
    assertThat(node.disk.changes()).isEmpty();
    assertThat(node.image().configs(topic)).isEqualTo(configs);
  }

  @Test
  void aSnapshotKeepsEverythingAndDropsHistory() throws Exception {
    node.create("kept", 1);
    node.register(Node.ID);
    node.grow("kept", 2);
    node.configure(ConfigResource.topic("kept"), Map.of("retention.ms", "5"));
    node.configure(ConfigResource.group("group"), Map.of("key", "value"));
    node.configure(ConfigResource.CLUSTER, Map.of("num.partitions", "2"));
    node.create("gone", 1);
    node.delete("gone");
    long endId = node.controller.reserveProducerIds().join().endId();
    MetadataImage before = node.image();

    for (int i = 0; i < 500; i++) {
      Uuid id = node.create("passing", 100).value().id();
      node.delete("passing");
      node.controller.forgetDeletedTopics(List.of(id)).join();
    }
    node.restart();

    assertThat(Files.size(node.file)).isLessThan(100_000);
    assertThat(node.image().topics()).isEqualTo(before.topics());
    assertThat(node.image().brokers()).isEqualTo(before.brokers());
    assertThat(node.image().deletedTopicIds()).isEqualTo(before.deletedTopicIds()).hasSize(1);
    assertThat(node.image().configured(ConfigResource.Type.GROUP)).containsExactly("group");
    assertThat(node.image().brokerConfig().get(BrokerSettings.NUM_PARTITIONS)).isEqualTo(2);
    assertThat(node.controller.reserveProducerIds().join().firstId()).isEqualTo(endId);
  }

  @Test
  void restartsDoNotPileUpInTheLogOfABigCluster() throws Exception {
    node.create("wide", 5_000);

    for (int i = 0; i < 20; i++) {
      node.restart();
      node.register(Node.ID);
    }

    assertThat(node.load().content().entries()).hasSizeLessThan(6);
    assertThat(node.image().topic("wide").partitions()).allMatch(p -> p.leaderEpoch() == 20);
  }

  @Test
  void manyTopicsOneAtATimeCauseFewSnapshots() throws Exception {
    for (int i = 0; i < 20_000; i++) {
      node.create("topic-" + i, 1);
    }
    node.restart();

    assertThat(node.image().partitionCount()).isEqualTo(20_000);
    assertThat(Collections.frequency(node.disk.changes(), "rename")).isBetween(2, 8);
  }

  private static List<String> names(List<TopicImage> topics) {
    return topics.stream().map(TopicImage::name).toList();
  }
}
