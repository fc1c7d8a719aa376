package dev.freshet.compat.sharegroups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsRequestData.DeleteShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.DeleteShareGroupOffsetsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ShareOffsetsTest extends OneShareGroup {
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void alteringCreatesTheGroupAndDescribingShowsItsLag(int version) {
    group.client.produce(topic, 0, Batch.of("a", "b", "c", "d", "e"));

    group.startAt(topic, 2);

    assertThat(group.describe().groupState()).isEqualTo("Empty");
    var described = group.offsets(version, null).topics();
    assertThat(described).extracting("topicId").containsExactly(topic.id());
    assertThat(described.get(0).partitions())
        .extracting("partitionIndex", "startOffset", "leaderEpoch", "lag", "errorCode")
        .containsExactly(tuple(0, 2L, 0, version == 0 ? -1L : 3L, (short) 0));
  }

  @Test
  void whatHasNoStateHasNoOffset() {
    assertThat(group.offsets(1, null).topics()).isEmpty();
    assertError(group.offsets(1, null).errorCode(), Errors.NONE);
    for (String name : List.of(topic.name(), Names.unique("missing"))) {
      assertThat(group.offsets(1, name, 0, 7).topics().get(0).partitions())
          .extracting("startOffset", "lag", "errorCode")
          .containsExactly(tuple(-1L, -1L, (short) 0), tuple(-1L, -1L, (short) 0));
    }
  }

  @Test
  @FreshetOnly // Kafka never stores such a start.
  void aStartThatWasOnlyChosenIsNotShownInAnEmptyPartition() {
    var state = new RawState(group.client, topic, group.id).awaitCoordinator();
    state.initialize(1, -1);
    state.read(0);
    state.write(1, 0, 0);
    assertThat(state.summary(1).startOffset()).isZero();
    assertThat(group.startOffset(topic, 0)).isEqualTo(-1);

    group.client.produce(topic, 0, Batch.of("a", "b"));

    assertThat(group.offsets(1, topic.name(), 0).topics().get(0).partitions())
        .extracting("startOffset", "lag")
        .containsExactly(tuple(0L, 2L));
  }

  @Test
  void aPartitionThatDoesNotExistCannotBeAltered() {
    for (String name : List.of(topic.name(), Names.unique("missing"))) {
      var answer = group.alter(name, 7, 0);

      assertError(answer.errorCode(), Errors.NONE);
      assertError(
          answer.responses().find(name).partitions().get(0).errorCode(),
          Errors.UNKNOWN_TOPIC_OR_PARTITION);
    }
  }

  @Test
  void aGroupWithMembersKeepsItsOffsets() {
    group.startAt(topic, 0);
    group.join(topic);

    assertError(group.alter(topic.name(), 0, 1).errorCode(), Errors.NON_EMPTY_GROUP);
    assertError(deleteOffsets(topic.name()).errorCode(), Errors.NON_EMPTY_GROUP);
    assertThat(group.delete()).isEqualTo(Errors.NON_EMPTY_GROUP);
    assertThat(group.startOffset(topic, 0)).isZero();
  }

  @Test
  void offsetsAreDeletedByTopic() {
    assertError(deleteOffsets(topic.name()).errorCode(), Errors.GROUP_ID_NOT_FOUND);
    Topic kept = broker.createTopic(1);
    Topic unused = broker.createTopic(1);
    group.startAt(topic, 0);
    group.startAt(kept, 0);

    assertThat(deleteOffsets(topic.name(), unused.name(), "missing").responses())
        .extracting(
            each -> tuple(each.topicName(), each.topicId(), Errors.forCode(each.errorCode())))
        .containsExactlyInAnyOrder(
            tuple(topic.name(), topic.id(), Errors.NONE),
            tuple(unused.name(), Uuid.ZERO_UUID, Errors.UNKNOWN_TOPIC_OR_PARTITION),
            tuple("missing", Uuid.ZERO_UUID, Errors.UNKNOWN_TOPIC_OR_PARTITION));

    assertThat(group.offsets(1, null).topics())
        .extracting("topicName")
        .containsExactly(kept.name());
    assertThat(group.startOffset(topic, 0)).isEqualTo(-1);
  }

  @Test
  void theStateGoesWithItsGroup() {
    group.startAt(topic, 0);

    assertThat(group.delete()).isEqualTo(Errors.NONE);

    assertError(group.describe().errorCode(), Errors.GROUP_ID_NOT_FOUND);
    assertThat(group.startOffset(topic, 0)).isEqualTo(-1);
    group.join(topic).settleAt(2);
  }

  @Test
  void adminMovesAnOffsetBackAndSeesNoneOfADeletedTopic() throws Exception {
    group.client.produce(topic, 0, Batch.of("a", "b", "c"));
    group.startAt(topic, 3);
    var everything = Map.of(group.id, new ListShareGroupOffsetsSpec());
    try (var admin = broker.admin()) {
      admin.alterShareGroupOffsets(group.id, Map.of(topic.partition(0), 1L)).all().get();

      var offsets = admin.listShareGroupOffsets(everything).partitionsToOffsetInfo(group.id).get();
      assertThat(offsets).containsOnlyKeys(topic.partition(0));
      assertThat(offsets.get(topic.partition(0)).startOffset()).isEqualTo(1);
      assertThat(offsets.get(topic.partition(0)).lag()).contains(2L);

      admin.deleteTopics(List.of(topic.name())).all().get();
    }
    Eventually.holds(() -> assertThat(group.offsets(1, null).topics()).isEmpty());
  }

  private DeleteShareGroupOffsetsResponseData deleteOffsets(String... topics) {
    var request = new DeleteShareGroupOffsetsRequestData().setGroupId(group.id);
    Stream.of(topics)
        .forEach(
            name ->
                request.topics().add(new DeleteShareGroupOffsetsRequestTopic().setTopicName(name)));
    return group.client.call(request, 0);
  }
}
