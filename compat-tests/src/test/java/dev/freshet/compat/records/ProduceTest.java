package dev.freshet.compat.records;

import static dev.freshet.compat.harness.Answers.error;
import static dev.freshet.compat.harness.Answers.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Answers;
import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.GroupRequests;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import dev.freshet.compat.harness.Versions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@SharedBroker
class ProduceTest {
  private final BrokerProcess broker;
  private final Topic topic;
  @AutoClose private final RawClient client;

  ProduceTest(BrokerProcess broker) {
    this.broker = broker;
    topic = broker.createTopic(2);
    client = broker.connect();
  }

  static IntStream versions() {
    return Versions.of(ApiKeys.PRODUCE);
  }

  @ParameterizedTest
  @MethodSource("versions")
  void numbersRecordsInEveryVersion(int version) {
    client.produce(request(topic, 0, "a", "b"), version);

    ProduceResponseData answer = client.call(request(topic, 0, "c"), version);

    TopicProduceResponse entry = answer.responses().iterator().next();
    assertThat(entry.name()).isEqualTo(version < 13 ? topic.name() : "");
    assertThat(entry.topicId()).isEqualTo(version < 13 ? Uuid.ZERO_UUID : topic.id());
    assertThat(entry.partitionResponses())
        .containsExactly(
            new PartitionProduceResponse()
                .setBaseOffset(2)
                .setLogStartOffset(version < 5 ? -1 : 0));
    assertThat(values(client.fetch(topic, 0, 0))).containsExactly("a", "b", "c");
  }

  @ParameterizedTest
  @MethodSource("versions")
  void refusesUnknownTopicsAndPartitionsInEveryVersion(int version) {
    var unknown = new Topic(Names.unique("unknown"), Uuid.randomUuid());

    assertRefused(
        client.produce(request(unknown, 0, "a"), version),
        version < 13 ? Errors.UNKNOWN_TOPIC_OR_PARTITION : Errors.UNKNOWN_TOPIC_ID);
    assertRefused(
        client.produce(request(topic, 2, "a"), version), Errors.UNKNOWN_TOPIC_OR_PARTITION);
    assertRefused(
        client.produce(request(topic, -1, "a"), version), Errors.UNKNOWN_TOPIC_OR_PARTITION);
  }

  @ParameterizedTest
  @ValueSource(shorts = {1, -1})
  void acknowledgesWithTheOffset(short acks) {
    assertThat(client.produce(request(topic, 0, "a").setAcks(acks), 12).baseOffset()).isZero();
    assertThat(client.produce(request(topic, 0, "b").setAcks(acks), 12).baseOffset()).isOne();
    Eventually.holds(() -> assertThat(values(client.fetch(topic, 0, 0))).containsExactly("a", "b"));
  }

  @ParameterizedTest
  @ValueSource(shorts = {2, -2})
  void refusesOtherAcks(short acks) {
    assertRefused(
        client.produce(request(topic, 0, "a").setAcks(acks), 12), Errors.INVALID_REQUIRED_ACKS);
    assertThat(client.endOffset(topic, 0)).isZero();
  }

  @Test
  void eachPartitionOfARequestHasItsOwnOutcome() {
    Topic other = broker.createTopic(1);
    byte[] corrupt = Batch.of("lost").bytes();
    corrupt[Batch.CRC_AT] ^= 1;
    var request = request(topic, 0, "a");
    var entries = request.topicData().iterator().next().partitionData();
    entries.addAll(
        Requests.produce(topic, 1, corrupt).topicData().iterator().next().partitionData());
    entries.addAll(request(topic, 9, "lost").topicData().iterator().next().partitionData());
    request.topicData().add(request(other, 0, "b").topicData().iterator().next().duplicate());

    ProduceResponseData answer = client.call(request, 12);

    assertThat(answer.responses().find(topic.name(), Uuid.ZERO_UUID).partitionResponses())
        .extracting(PartitionProduceResponse::index, Answers::error)
        .containsExactlyInAnyOrder(
            tuple(0, Errors.NONE),
            tuple(1, Errors.CORRUPT_MESSAGE),
            tuple(9, Errors.UNKNOWN_TOPIC_OR_PARTITION));
    assertThat(values(client.fetch(topic, 0, 0))).containsExactly("a");
    assertThat(values(client.fetch(topic, 1, 0))).isEmpty();
    assertThat(values(client.fetch(other, 0, 0))).containsExactly("b");
  }

  @Test
  @Differs("repeated-partition")
  void aPartitionThatIsListedTwiceRefusesTheSecondBatch() {
    var request = request(topic, 0, "a");
    var second = request(topic, 0, "b").topicData().iterator().next().partitionData();
    request.topicData().iterator().next().partitionData().addAll(second);

    ProduceResponseData response = client.call(request, 12);

    assertThat(response.responses().iterator().next().partitionResponses())
        .extracting(answer -> error(answer))
        .containsExactly(Errors.NONE, Errors.INVALID_REQUEST);
    assertThat(values(client.fetch(topic, 0, 0))).containsExactly("a");
  }

  @Test
  void reportsTheLogStart() {
    client.produce(topic, 0, Batch.of("a", "b", "c"));
    client.deleteRecords(topic, 0, 2);

    assertThat(client.produce(topic, 0, Batch.of("d")).logStartOffset()).isEqualTo(2);
  }

  @Test
  void clientsCannotWriteToTheOffsetsTopic() {
    GroupRequests.awaitCoordinator(client);
    var offsets = new Topic("__consumer_offsets", Uuid.ZERO_UUID);

    assertRefused(client.produce(request(offsets, 0, "a"), 12), Errors.INVALID_TOPIC_EXCEPTION);
  }

  @Test
  void aMinimumIsrAboveTheReplicaCountDoesNotBlockWrites() {
    Topic strict = broker.createTopic(1, Map.of("min.insync.replicas", "2"));

    assertThat(error(client.produce(strict, 0, Batch.of("a")))).isEqualTo(Errors.NONE);
  }

  @Test
  void concurrentWritersGetTheOffsetsAtWhichTheirRecordsLie() {
    var valueByOffset = new ConcurrentHashMap<Long, String>();
    IntFunction<Runnable> writer =
        id ->
            () -> {
              try (var own = broker.connect()) {
                for (int i = 0; i < 100; i++) {
                  String value = id + "-" + i;
                  valueByOffset.put(own.produce(topic, 0, Batch.of(value)).baseOffset(), value);
                }
              }
            };

    IntStream.range(0, 6)
        .mapToObj(
            id -> CompletableFuture.runAsync(writer.apply(id), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(values(client.fetch(topic, 0, 0)))
        .hasSize(600)
        .containsExactlyElementsOf(new TreeMap<>(valueByOffset).values());
  }

  private static ProduceRequestData request(Topic topic, int partition, String... values) {
    return Requests.produce(topic, partition, Batch.of(values).bytes());
  }

  private static void assertRefused(PartitionProduceResponse answer, Errors expected) {
    assertThat(error(answer)).isEqualTo(expected);
    assertThat(List.of(answer.baseOffset(), answer.logAppendTimeMs(), answer.logStartOffset()))
        .containsOnly(-1L);
  }
}
