package dev.freshet.compat.records;

import static dev.freshet.compat.harness.Answers.batches;
import static dev.freshet.compat.harness.Answers.error;
import static dev.freshet.compat.harness.Answers.partitions;
import static dev.freshet.compat.harness.Answers.values;
import static dev.freshet.compat.harness.Requests.readFrom;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Answers;
import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A fetch that may wait for ever passes these tests only if something wakes it. */
@SharedBroker
class LongPollTest {
  private static final int FOR_EVER_MS = Integer.MAX_VALUE;
  private static final Duration A_WHILE = Duration.ofMillis(150);

  private final Topic topic;
  @AutoClose private final RawClient consumer;
  @AutoClose private final RawClient producer;

  LongPollTest(BrokerProcess broker) {
    topic = broker.createTopic(2);
    consumer = broker.connect();
    producer = broker.connect();
  }

  @Test
  void answersWithWhatThereIsAtTheDeadline() {
    producer.produce(topic, 0, Batch.of("a"));
    long startNanos = System.nanoTime();

    var answer =
        consumer.fetch(
            Requests.fetch(topic, readFrom(0, 0)).setMinBytes(10_000).setMaxWaitMs(300), 12);

    assertThat(Duration.ofNanos(System.nanoTime() - startNanos))
        .isGreaterThan(Duration.ofMillis(290));
    assertThat(values(answer)).containsExactly("a");
  }

  @Test
  void doesNotWaitForZeroBytes() {
    assertThat(values(consumer.fetch(waiting(readFrom(0, 0)).setMinBytes(0), 12))).isEmpty();
  }

  @Test
  void doesNotWaitForNoPartitions() {
    var nothing = new FetchRequestData().setMinBytes(1).setMaxWaitMs(FOR_EVER_MS);

    assertThat(partitions(consumer.call(nothing, 12))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(bytes = {0, 1})
  void wakesWhenAnyOfItsPartitionsGetsARecord(byte isolationLevel) {
    park(waiting(readFrom(0, 0), readFrom(1, 0)).setIsolationLevel(isolationLevel));

    producer.produce(topic, 1, Batch.of("a"));

    assertThat(partitions(consumer.receive()))
        .extracting(Answers::values, PartitionData::highWatermark)
        .containsExactly(tuple(List.of(), 0L), tuple(List.of("a"), 1L));
  }

  @Test
  void waitsUntilItsPartitionsTogetherHoldTheMinimum() {
    Batch batch = Batch.of("x".repeat(1_000));
    park(waiting(readFrom(0, 0), readFrom(1, 0)).setMinBytes(2_000));

    producer.produce(topic, 0, batch);
    assertThat(consumer.staysSilentFor(A_WHILE)).isTrue();
    producer.produce(topic, 1, batch);

    assertThat(partitions(consumer.receive()))
        .extracting(p -> batches(p).size())
        .containsExactly(1, 1);
  }

  @Test
  void wakesEveryWaiter(BrokerProcess broker) {
    try (var second = broker.connect()) {
      second.send(waiting(readFrom(0, 0)), 12);
      park(waiting(readFrom(0, 0)));

      producer.produce(topic, 0, Batch.of("a"));

      assertThat(values(partitions(consumer.receive()).get(0))).containsExactly("a");
      assertThat(values(partitions(second.receive()).get(0))).containsExactly("a");
    }
  }

  @Test
  void missesNoRecordThatArrivesWhileItParks() {
    for (int offset = 0; offset < 300; offset++) {
      consumer.send(waiting(readFrom(0, offset)), 12);
      producer.produce(topic, 0, Batch.of("record " + offset));

      assertThat(values(partitions(consumer.receive()).get(0))).containsExactly("record " + offset);
    }
  }

  @Test
  void anIncrementalFetchThatListsNothingWaitsOnItsSession() {
    FetchResponseData opened =
        consumer.call(Requests.fetch(topic, readFrom(0, 0)).setSessionEpoch(0), 12);
    park(
        new FetchRequestData()
            .setSessionId(opened.sessionId())
            .setSessionEpoch(1)
            .setMinBytes(1)
            .setMaxWaitMs(FOR_EVER_MS));

    producer.produce(topic, 0, Batch.of("a"));

    assertThat(values(partitions(consumer.receive()).get(0))).containsExactly("a");
  }

  @Test
  void wakesWithAnErrorWhenItsTopicIsDeleted() {
    park(waiting(readFrom(0, 0)));

    producer.call(
        new DeleteTopicsRequestData().setTopicNames(List.of(topic.name())).setTimeoutMs(60_000), 5);

    assertThat(error(partitions(consumer.receive()).get(0)))
        .isIn(Errors.UNKNOWN_TOPIC_OR_PARTITION, Errors.NOT_LEADER_OR_FOLLOWER);
  }

  private FetchRequestData waiting(FetchPartition... wanted) {
    return Requests.fetch(topic, wanted).setMaxWaitMs(FOR_EVER_MS);
  }

  private void park(FetchRequestData request) {
    consumer.send(request, 12);
    assertThat(consumer.staysSilentFor(A_WHILE)).isTrue();
  }
}
