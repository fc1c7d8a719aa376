package dev.freshet.compat.metadata;

import static dev.freshet.compat.metadata.TopicCalls.byId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.Topic;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeleteTopicsTest extends OnSharedBroker {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void deletesByNameOnce(int version) {
    Topic topic = broker.createTopic(1);

    assertThat(calls.delete(version, new DeleteTopicState().setName(topic.name())))
        .containsExactly(
            new DeletableTopicResult()
                .setName(topic.name())
                .setTopicId(version >= 6 ? topic.id() : Uuid.ZERO_UUID));
    calls.awaitGone(topic.name());
    assertThat(calls.errorOfDeleting(version, topic.name()))
        .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
  }

  @Test
  void deletesById() {
    Topic topic = broker.createTopic(1);
    Uuid unknown = Uuid.randomUuid();

    assertThat(
            calls.delete(
                6,
                new DeleteTopicState().setTopicId(unknown),
                new DeleteTopicState().setTopicId(topic.id())))
        .extracting(r -> tuple(r.name(), r.topicId(), Errors.forCode(r.errorCode())))
        .containsExactlyInAnyOrder(
            tuple(topic.name(), topic.id(), Errors.NONE),
            tuple(null, unknown, Errors.UNKNOWN_TOPIC_ID));
    calls.awaitGone(topic.name());
  }

  @Test
  void deletesNothingThatIsNamedAmbiguously() {
    Topic topic = broker.createTopic(1);
    var named = new DeleteTopicState().setName(topic.name());
    var identified = new DeleteTopicState().setTopicId(topic.id());
    var both = named.duplicate().setTopicId(topic.id());

    assertThat(calls.delete(6, named, named, identified, identified, both, new DeleteTopicState()))
        .hasSize(4)
        .allMatch(result -> result.errorCode() == Errors.INVALID_REQUEST.code());
    assertThat(calls.errorOfDeleting(6, topic.name())).isEqualTo(Errors.NONE);
  }

  @Test
  void aTopicThatIsCreatedAgainIsANewAndEmptyOne() {
    Topic old = broker.createTopic(2);
    calls.client().produce(old, 0, Batch.of("old"));
    calls.errorOfDeleting(6, old.name());
    calls.awaitGone(old.name());

    Topic again = broker.createTopic(old.name(), 1, Map.of());

    assertThat(again.id()).isNotEqualTo(old.id());
    assertThat(calls.awaitPartitions(old.name(), 1).topicId()).isEqualTo(again.id());
    assertThat(calls.client().endOffset(again, 0)).isZero();
    assertThat(calls.metadata(byId(old.id()), 13).topics())
        .extracting(topic -> Errors.forCode(topic.errorCode()))
        .containsExactly(Errors.UNKNOWN_TOPIC_ID);
  }
}
