package dev.freshet.compat.metadata;

import static dev.freshet.compat.harness.BrokerProcess.NODE_ID;
import static dev.freshet.compat.metadata.TopicCalls.byName;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsAssignment;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreatePartitionsResponseData.CreatePartitionsTopicResult;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CreatePartitionsTest extends OnSharedBroker {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void addsPartitionsAndKeepsTheOldOnes(int version) {
    Topic topic = broker.createTopic(1);
    calls.client().produce(topic, 0, Batch.of("old"));

    var result = calls.grow(version, false, growth(topic, 3, null)).get(0);

    assertThat(result).isEqualTo(new CreatePartitionsTopicResult().setName(topic.name()));
    assertThat(calls.awaitPartitions(topic.name(), 3).topicId()).isEqualTo(topic.id());
    broker.awaitServed(topic, 3);
    assertThat(calls.client().produce(topic, 0, Batch.of("a")).baseOffset()).isOne();
    assertThat(calls.client().produce(topic, 2, Batch.of("b")).baseOffset()).isZero();
  }

  static Stream<Arguments> cases() {
    List<Integer> here = List.of(NODE_ID);
    return Stream.of(
        arguments(Errors.NONE, 4, List.of(here, here)),
        arguments(Errors.INVALID_PARTITIONS, 2, null),
        arguments(Errors.INVALID_PARTITIONS, 1, null),
        arguments(Errors.INVALID_PARTITIONS, Integer.MIN_VALUE, null),
        arguments(Errors.INVALID_REPLICA_ASSIGNMENT, 3, List.of()),
        arguments(Errors.INVALID_REPLICA_ASSIGNMENT, 4, List.of(here)),
        arguments(Errors.INVALID_REPLICA_ASSIGNMENT, 3, List.of(List.of())),
        arguments(Errors.INVALID_REPLICA_ASSIGNMENT, 3, List.of(List.of(NODE_ID + 1))),
        arguments(Errors.INVALID_REPLICA_ASSIGNMENT, 3, List.of(List.of(NODE_ID, NODE_ID))));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void checksTheCountAndAssignment(Errors expected, int count, List<List<Integer>> assignments) {
    Topic topic = broker.createTopic(2);

    var result = calls.grow(3, false, growth(topic, count, assignments)).get(0);

    assertThat(Errors.forCode(result.errorCode())).isEqualTo(expected);
    calls.awaitPartitions(topic.name(), expected == Errors.NONE ? count : 2);
  }

  @Test
  void validatingAddsNothing() {
    Topic topic = broker.createTopic(1);

    assertThat(calls.grow(3, true, growth(topic, 5, null)).get(0).errorCode()).isZero();
    assertThat(calls.errorOfGrowing(topic.name(), 2)).isEqualTo(Errors.NONE);
  }

  @Test
  void refusesAnUnknownTopicAndARepeatedOne() {
    Topic topic = broker.createTopic(1);

    assertThat(calls.errorOfGrowing(Names.unique("absent"), 2))
        .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
    assertThat(calls.grow(3, false, growth(topic, 2, null), growth(topic, 3, null)))
        .extracting(result -> Errors.forCode(result.errorCode()))
        .containsExactly(Errors.INVALID_REQUEST);
  }

  @Test
  @Differs("internal-partitions")
  void refusesToGrowTheOffsetsTopic() {
    calls.metadata(byName("__consumer_offsets"), 13);

    assertThat(calls.errorOfGrowing("__consumer_offsets", 51)).isEqualTo(Errors.INVALID_REQUEST);
  }

  private static CreatePartitionsTopic growth(
      Topic topic, int count, List<List<Integer>> replicas) {
    var growth = new CreatePartitionsTopic().setName(topic.name()).setCount(count);
    return growth.setAssignments(
        replicas == null
            ? null
            : replicas.stream()
                .map(ids -> new CreatePartitionsAssignment().setBrokerIds(ids))
                .toList());
  }
}
