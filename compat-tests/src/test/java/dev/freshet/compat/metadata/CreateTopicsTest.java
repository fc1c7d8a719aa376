package dev.freshet.compat.metadata;

import static dev.freshet.compat.harness.BrokerProcess.NODE_ID;
import static dev.freshet.compat.metadata.TopicCalls.creatable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableReplicaAssignment;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopicConfig;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CreateTopicsTest extends OnSharedBroker {
  private final String name = Names.unique("created");

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 5, 6, 7})
  void createsATopicOnceAndAnswersWithItsShape(int version) {
    var topic = with(creatable(name, 3, 1), "retention.ms", "60000");

    var result = calls.create(version, topic).get(0);

    assertThat(result.errorCode()).isZero();
    assertThat(result.errorMessage()).isNull();
    Uuid id = calls.awaitPartitions(name, 3).topicId();
    assertThat(result.topicId()).isEqualTo(version >= 7 ? id : Uuid.ZERO_UUID);
    if (version >= 5) {
      assertThat(result.numPartitions()).isEqualTo(3);
      assertThat(result.replicationFactor()).isOne();
      assertThat(result.configs())
          .extracting(config -> tuple(config.name(), config.value(), (int) config.configSource()))
          .contains(tuple("retention.ms", "60000", 1), tuple("cleanup.policy", "delete", 5));
    }
    var again = calls.create(version, topic).get(0);
    assertThat(again.errorCode()).isEqualTo(Errors.TOPIC_ALREADY_EXISTS.code());
    assertThat(again.errorMessage()).contains(name, "already exists");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 4, 7})
  void takesMinusOneForTheDefaults(int version) {
    assertThat(calls.create(version, creatable(name, -1, -1)).get(0).errorCode()).isZero();

    assertThat(calls.awaitPartitions(name, 1).partitions().get(0).replicaNodes()).hasSize(1);
  }

  @Test
  void followsAnAssignmentInAnyOrder() {
    var topic = assign(assign(creatable(name, -1, -1), 1, NODE_ID), 0, NODE_ID);

    assertThat(calls.create(7, topic).get(0).numPartitions()).isEqualTo(2);
    calls.awaitPartitions(name, 2);
  }

  @Test
  void validatingCreatesNothing() {
    var request = new CreateTopicsRequestData().setValidateOnly(true);

    assertThat(calls.create(request, 7, creatable(name, 2, 1), creatable(name + "x", 0, 1)))
        .extracting(result -> tuple(Errors.forCode(result.errorCode()), result.numPartitions()))
        .containsExactlyInAnyOrder(tuple(Errors.NONE, 2), tuple(Errors.INVALID_PARTITIONS, -1));
    assertThat(calls.errorOfCreating(creatable(name, 1, 1))).isEqualTo(Errors.NONE);
  }

  static Stream<Arguments> mistakes() {
    Supplier<CreatableTopic> plain = () -> creatable("never-created", -1, -1);
    return Stream.of(
        arguments(Errors.INVALID_PARTITIONS, plain.get().setNumPartitions(0)),
        arguments(Errors.INVALID_PARTITIONS, plain.get().setNumPartitions(-2)),
        arguments(Errors.POLICY_VIOLATION, plain.get().setNumPartitions(Integer.MAX_VALUE)),
        arguments(Errors.INVALID_REPLICATION_FACTOR, plain.get().setReplicationFactor((short) 0)),
        arguments(Errors.INVALID_REPLICATION_FACTOR, plain.get().setReplicationFactor((short) -2)),
        arguments(Errors.INVALID_REPLICATION_FACTOR, plain.get().setReplicationFactor((short) 2)),
        arguments(Errors.INVALID_TOPIC_EXCEPTION, plain.get().setName("")),
        arguments(Errors.INVALID_TOPIC_EXCEPTION, plain.get().setName("..")),
        arguments(Errors.INVALID_TOPIC_EXCEPTION, plain.get().setName("a/b")),
        arguments(Errors.INVALID_TOPIC_EXCEPTION, plain.get().setName("x".repeat(250))),
        arguments(Errors.INVALID_REQUEST, plain.get().setName("__cluster_metadata")),
        arguments(Errors.INVALID_CONFIG, with(plain.get(), "no.such.config", "1")),
        arguments(Errors.INVALID_CONFIG, with(plain.get(), "retention.ms", "soon")),
        arguments(Errors.INVALID_CONFIG, with(plain.get(), "retention.ms", null)),
        arguments(Errors.INVALID_REQUEST, assign(plain.get().setNumPartitions(1), 0, NODE_ID)),
        arguments(Errors.INVALID_REPLICA_ASSIGNMENT, assign(plain.get(), 0)),
        arguments(Errors.INVALID_REPLICA_ASSIGNMENT, assign(plain.get(), 0, NODE_ID + 1)),
        arguments(Errors.INVALID_REPLICA_ASSIGNMENT, assign(plain.get(), 0, NODE_ID, NODE_ID)),
        arguments(Errors.INVALID_REPLICA_ASSIGNMENT, assign(plain.get(), 1, NODE_ID)),
        arguments(
            Errors.INVALID_REPLICA_ASSIGNMENT,
            assign(assign(plain.get(), 0, NODE_ID), 0, NODE_ID)));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void refusesAMistakeAndSaysWhy(Errors expected, CreatableTopic topic) {
    var result = calls.create(7, topic).get(0);

    assertThat(Errors.forCode(result.errorCode())).isEqualTo(expected);
    assertThat(result.errorMessage()).isNotBlank();
  }

  @Test
  void refusesARepeatedNameOnceAndCreatesTheOthers() {
    var repeated = creatable(name, 1, 1);

    assertThat(calls.create(7, repeated, creatable(name + "x", 1, 1), repeated))
        .extracting(result -> tuple(result.name(), Errors.forCode(result.errorCode())))
        .containsExactlyInAnyOrder(
            tuple(name, Errors.INVALID_REQUEST), tuple(name + "x", Errors.NONE));
    assertThat(calls.errorOfCreating(repeated)).isEqualTo(Errors.NONE);
  }

  @Test
  void refusesARequestForMoreThan10000Topics() {
    var topics = IntStream.rangeClosed(0, 10_000).mapToObj(i -> creatable(name + i, 1, 1));

    assertThat(calls.create(7, topics.toArray(CreatableTopic[]::new)))
        .hasSize(10_001)
        .allMatch(result -> result.errorCode() == Errors.POLICY_VIOLATION.code());
  }

  @Test
  void namesMustDifferInMoreThanDotsAndUnderscores() {
    var colliding = creatable(name + "_a.b", 1, 1);
    broker.createTopic(name + ".a_b", 1, Map.of());

    assertThat(calls.errorOfCreating(colliding)).isEqualTo(Errors.INVALID_TOPIC_EXCEPTION);
    assertThat(calls.errorOfDeleting(6, name + ".a_b")).isEqualTo(Errors.NONE);
    assertThat(calls.errorOfCreating(colliding)).isEqualTo(Errors.NONE);
  }

  @Test
  void theLongestNameWorksUntilItIsDeleted() {
    Topic topic = broker.createTopic(name + "x".repeat(249 - name.length()), 1, Map.of());

    assertThat(calls.client().produce(topic, 0, Batch.of("a")).errorCode()).isZero();
    assertThat(calls.errorOfDeleting(6, topic.name())).isEqualTo(Errors.NONE);
    Eventually.holds(
        () -> assertThat(broker.dataDir().resolve(topic.name() + "-0")).doesNotExist());
  }

  private static CreatableTopic with(CreatableTopic topic, String key, String value) {
    topic.configs().add(new CreatableTopicConfig().setName(key).setValue(value));
    return topic;
  }

  private static CreatableTopic assign(CreatableTopic topic, int index, Integer... brokers) {
    var assignment = new CreatableReplicaAssignment().setPartitionIndex(index);
    topic.assignments().add(assignment.setBrokerIds(List.of(brokers)));
    return topic;
  }
}
