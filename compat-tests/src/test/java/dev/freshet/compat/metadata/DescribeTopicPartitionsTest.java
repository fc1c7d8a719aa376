package dev.freshet.compat.metadata;

import static dev.freshet.compat.harness.BrokerProcess.NODE_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData.Cursor;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData.TopicRequest;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.DescribeTopicPartitionsResponsePartition;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DescribeTopicPartitionsTest extends OnSharedBroker {
  private final String prefix = Names.unique("paged") + "-";

  @Test
  void describesPartitions() {
    Topic topic = broker.createTopic(1);

    var described = describe(2000, null, topic.name()).topics().find(topic.name());

    assertThat(described.topicId()).isEqualTo(topic.id());
    assertThat(described.topicAuthorizedOperations()).isEqualTo(0b1101_1111_1000);
    assertThat(described.partitions())
        .containsExactly(
            new DescribeTopicPartitionsResponsePartition()
                .setLeaderId(NODE_ID)
                .setLeaderEpoch(0)
                .setReplicaNodes(List.of(NODE_ID))
                .setIsrNodes(List.of(NODE_ID))
                .setEligibleLeaderReplicas(List.of())
                .setLastKnownElr(List.of()));
  }

  @ParameterizedTest
  @CsvSource({
    "0, a0 | a1 | a2 | b0 | c0 | c1",
    "2, a0 a1 | a2 b0 | c0 c1",
    "3, a0 a1 a2 | b0 c0 c1",
    "5, a0 a1 a2 b0 c0 | c1",
    "2147483647, a0 a1 a2 b0 c0 c1"
  })
  void pagesThroughTopicsInTheOrderOfTheirNames(int limit, String expected) {
    createThreeTopics();
    List<String> pages = new ArrayList<>();

    Cursor cursor = null;
    do {
      var page = describe(limit, cursor, prefix + "c", prefix + "a", prefix + "b", prefix + "a");
      pages.add(partitionsIn(page));
      var next = page.nextCursor();
      cursor = next == null ? null : at(next.topicName(), next.partitionIndex());
    } while (cursor != null);

    assertThat(String.join(" | ", pages)).isEqualTo(expected);
  }

  @Test
  void anEmptyListMeansEveryTopicFromTheCursorOn() {
    createThreeTopics();

    var page = describe(2, at(prefix + "a", 2));

    assertThat(partitionsIn(page)).isEqualTo("a2 b0");
    assertThat(page.nextCursor().topicName()).isEqualTo(prefix + "c");
    assertThat(partitionsIn(describe(2, at(prefix + "b-deleted", 1)))).isEqualTo("c0 c1");
  }

  @Test
  void namesTheTopicsThatItCannotDescribe() {
    assertThat(describe(10, null, prefix, "not valid").topics())
        .extracting(topic -> tuple(topic.name(), Errors.forCode(topic.errorCode())))
        .containsExactly(
            tuple("not valid", Errors.INVALID_TOPIC_EXCEPTION),
            tuple(prefix, Errors.UNKNOWN_TOPIC_OR_PARTITION));
  }

  @Test
  void refusesACursorOutsideTheRequest() {
    String name = broker.createTopic(1).name();

    for (Cursor cursor : List.of(at("another", 0), at(name, -1))) {
      assertThat(describe(10, cursor, name).topics().find(name).errorCode())
          .isEqualTo(Errors.INVALID_REQUEST.code());
    }
  }

  private void createThreeTopics() {
    Map.of("a", 3, "b", 1, "c", 2)
        .forEach((name, partitions) -> broker.createTopic(prefix + name, partitions, Map.of()));
  }

  private static Cursor at(String topic, int partition) {
    return new Cursor().setTopicName(topic).setPartitionIndex(partition);
  }

  private DescribeTopicPartitionsResponseData describe(int limit, Cursor cursor, String... names) {
    var request =
        new DescribeTopicPartitionsRequestData()
            .setTopics(Stream.of(names).map(name -> new TopicRequest().setName(name)).toList())
            .setResponsePartitionLimit(limit)
            .setCursor(cursor);
    return calls.client().call(request, 0);
  }

  private String partitionsIn(DescribeTopicPartitionsResponseData page) {
    return page.topics().stream()
        .flatMap(t -> t.partitions().stream().map(p -> t.name() + p.partitionIndex()))
        .collect(Collectors.joining(" "))
        .replace(prefix, "");
  }
}
