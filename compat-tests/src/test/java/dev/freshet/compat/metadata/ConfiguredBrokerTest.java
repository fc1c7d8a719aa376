package dev.freshet.compat.metadata;

import static dev.freshet.compat.harness.BrokerProcess.NODE_ID;
import static dev.freshet.compat.metadata.TopicCalls.byName;
import static dev.freshet.compat.metadata.TopicCalls.creatable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Port;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData.TopicRequest;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** One private broker with other settings than the defaults. Tests may restart it. */
class ConfiguredBrokerTest {
  private static final int MAX_PARTITIONS = 20_000;

  private static Port outside;
  private static BrokerProcess broker;

  @BeforeAll
  static void start() {
    outside = Port.reserve();
    broker = BrokerProcess.create();
    String inside = "PLAINTEXT://" + broker.bootstrap();
    broker
        .set(
            "listeners",
            "%s,OUTSIDE://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d"
                .formatted(inside, outside.number(), broker.controllerPort()))
        .set("advertised.listeners", inside + ",OUTSIDE://localhost:" + outside.number())
        .set(
            "listener.security.protocol.map",
            "PLAINTEXT:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT")
        .set("broker.rack", "left")
        .set("num.partitions", 3)
        .set("auto.create.topics.enable", false)
        .set("delete.topic.enable", false)
        .set("max.request.partition.size.limit", 2)
        .set("freshet.max.partitions", MAX_PARTITIONS)
        .start();
  }

  @AfterAll
  static void stop() {
    broker.close();
    outside.close();
  }

  @Test
  void eachListenerShowsItsOwnAddress() {
    try (var inner = new TopicCalls(broker.connect());
        var outer = new TopicCalls(new RawClient(BrokerProcess.HOST, outside.number()))) {
      DescribeClusterResponseData cluster =
          outer.client().call(new DescribeClusterRequestData(), 2);

      assertThat(inner.metadata(byName(), 13).brokers().find(NODE_ID).port())
          .isEqualTo(broker.port());
      assertThat(outer.metadata(byName(), 13).brokers())
          .extracting(node -> tuple(node.host(), node.port(), node.rack()))
          .containsExactly(tuple("localhost", outside.number(), "left"));
      assertThat(cluster.brokers())
          .extracting(node -> tuple(node.host(), node.port(), node.rack()))
          .containsExactly(tuple("localhost", outside.number(), "left"));
    }
  }

  @Test
  void createsNoTopicUnaskedThoughTheRequestAllows() {
    try (var calls = new TopicCalls(broker.connect())) {
      calls.metadata(byName("unasked"), 0);
      calls.metadata(byName("unasked"), 13);
      calls.catchUp();

      assertThat(calls.lookUp("unasked").errorCode())
          .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
    }
  }

  @Test
  void settingsGiveTheDefaultPartitionsAndTheLargestPage() {
    try (var calls = new TopicCalls(broker.connect())) {
      calls.create(7, creatable("by-default", -1, -1));
      calls.awaitPartitions("by-default", 3);
      var request =
          new DescribeTopicPartitionsRequestData()
              .setTopics(List.of(new TopicRequest().setName("by-default")));

      DescribeTopicPartitionsResponseData page = calls.client().call(request, 0);

      assertThat(page.nextCursor().partitionIndex()).isEqualTo(2);
    }
  }

  @Test
  void refusesToDeleteInWordsThatTheVersionKnows() {
    String name = broker.createTopic(1).name();
    try (var calls = new TopicCalls(broker.connect())) {
      assertThat(calls.errorOfDeleting(2, name)).isEqualTo(Errors.INVALID_REQUEST);
      assertThat(calls.errorOfDeleting(3, name)).isEqualTo(Errors.TOPIC_DELETION_DISABLED);
      assertThat(calls.lookUp(name).errorCode()).isZero();
    }
  }

  @Test
  @Differs("partition-limit")
  void limitsThePartitionsOfTheClusterNotOfARequest() {
    String name = broker.createTopic(1).name();
    try (var calls = new TopicCalls(broker.connect())) {
      var validating = new CreateTopicsRequestData().setValidateOnly(true);

      assertThat(
              calls.create(validating, 7, creatable("fits", 15_000, 1), creatable("not", 5_000, 1)))
          .extracting(result -> Errors.forCode(result.errorCode()))
          .containsExactly(Errors.NONE, Errors.POLICY_VIOLATION);
      assertThat(calls.errorOfGrowing(name, MAX_PARTITIONS + 1)).isEqualTo(Errors.POLICY_VIOLATION);
    }
  }

  @Test
  void idsSurviveARestartAndLeaderEpochsRise() {
    Topic topic = broker.createTopic(1);
    MetadataResponseData before = metadataOf(topic);

    // Kafka makes a killed broker wait out its session before it may register again.
    if (broker.kind() == BrokerKind.KAFKA) {
      broker.stop();
    } else {
      broker.kill();
    }
    broker.start().awaitServed(topic, 1);

    MetadataResponseData after = metadataOf(topic);
    assertThat(after.clusterId()).isEqualTo(before.clusterId());
    assertThat(after.topics().find(topic.name()).topicId()).isEqualTo(topic.id());
    assertThat(after.topics().find(topic.name()).partitions().get(0).leaderEpoch())
        .isGreaterThan(before.topics().find(topic.name()).partitions().get(0).leaderEpoch());
  }

  private static MetadataResponseData metadataOf(Topic topic) {
    try (var calls = new TopicCalls(broker.connect())) {
      return calls.metadata(byName(topic.name()), 13);
    }
  }
}
