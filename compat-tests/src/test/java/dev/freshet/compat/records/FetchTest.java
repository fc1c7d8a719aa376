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
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import dev.freshet.compat.harness.Versions;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@SharedBroker
class FetchTest {
  private final Topic topic;
  @AutoClose private final RawClient client;

  FetchTest(BrokerProcess broker) {
    topic = broker.createTopic(1);
    client = broker.connect();
    client.produce(topic, 0, Batch.of("a", "b", "c"));
    client.produce(topic, 0, Batch.of("d", "e"));
  }

  static IntStream versions() {
    return Versions.of(ApiKeys.FETCH);
  }

  @ParameterizedTest
  @MethodSource("versions")
  void returnsRecordsAndOffsetsInEveryVersion(int version) {
    FetchResponseData answer = client.call(Requests.fetch(topic, readFrom(0, 0)), version);

    assertThat(answer.errorCode()).isZero();
    assertThat(answer.sessionId()).isZero();
    assertThat(answer.responses().get(0).topic()).isEqualTo(version < 13 ? topic.name() : "");
    assertThat(answer.responses().get(0).topicId())
        .isEqualTo(version < 13 ? Uuid.ZERO_UUID : topic.id());
    PartitionData partition = partitions(answer).get(0);
    assertThat(values(partition)).containsExactly("a", "b", "c", "d", "e");
    assertThat(partition.setRecords(null))
        .isEqualTo(
            new PartitionData()
                .setHighWatermark(5)
                .setLastStableOffset(5)
                .setLogStartOffset(version < 5 ? -1 : 0)
                .setAbortedTransactions(null)
                .setRecords(null));
  }

  @ParameterizedTest
  @MethodSource("versions")
  void answersErrorsAtOnceAndWithEmptyRecordsInEveryVersion(int version) {
    var unknown = new Topic(Names.unique("unknown"), Uuid.randomUuid());

    assertFails(
        unknown,
        readFrom(0, 0),
        version,
        version < 13 ? Errors.UNKNOWN_TOPIC_OR_PARTITION : Errors.UNKNOWN_TOPIC_ID);
    assertFails(topic, readFrom(1, 0), version, Errors.UNKNOWN_TOPIC_OR_PARTITION);
    assertFails(topic, readFrom(0, 6), version, Errors.OFFSET_OUT_OF_RANGE);
    assertFails(topic, readFrom(0, -1), version, Errors.OFFSET_OUT_OF_RANGE);
  }

  @ParameterizedTest
  @CsvSource({"0, abcde", "2, abcde", "3, de", "4, de", "5, ''"})
  void startsWithTheBatchThatHoldsTheOffset(long offset, String expected) {
    PartitionData answer = client.fetch(topic, 0, offset);

    assertThat(error(answer)).isEqualTo(Errors.NONE);
    assertThat(String.join("", values(answer))).isEqualTo(expected);
    assertThat(answer.highWatermark()).isEqualTo(5);
  }

  @Test
  void theLogStartMayLieInsideABatch() {
    client.deleteRecords(topic, 0, 4);

    PartitionData answer = client.fetch(topic, 0, 4);
    assertThat(values(answer)).containsExactly("d", "e");
    assertThat(answer.logStartOffset()).isEqualTo(4);
    assertFails(topic, readFrom(0, 3), 12, Errors.OFFSET_OUT_OF_RANGE);
  }

  @Test
  void readCommittedSeesPlainRecordsAndNoAbortedTransactions() {
    PartitionData answer =
        client.fetch(Requests.fetch(topic, readFrom(0, 3)).setIsolationLevel((byte) 1), 12);

    assertThat(values(answer)).containsExactly("d", "e");
    assertThat(answer.lastStableOffset()).isEqualTo(5);
    assertThat(answer.abortedTransactions()).isEmpty();
  }

  @Test
  void anErrorInOnePartitionLeavesTheOthersServed() {
    FetchResponseData answer =
        client.call(Requests.fetch(topic, readFrom(4, 0), readFrom(0, 3)), 12);

    assertThat(partitions(answer))
        .extracting(PartitionData::partitionIndex, Answers::error, Answers::values)
        .containsExactlyInAnyOrder(
            tuple(4, Errors.UNKNOWN_TOPIC_OR_PARTITION, List.of()),
            tuple(0, Errors.NONE, List.of("d", "e")));
  }

  @Test
  void theIdOfADeletedTopicDoesNotReachItsSuccessor(BrokerProcess broker) {
    client.call(
        new DeleteTopicsRequestData().setTopicNames(List.of(topic.name())).setTimeoutMs(60_000), 5);
    Eventually.holds(
        () ->
            assertThat(error(client.fetch(topic, 0, 0)))
                .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION));
    Topic successor = broker.createTopic(topic.name(), 1, Map.of());
    client.produce(successor, 0, Batch.of("new"));

    assertFails(topic, readFrom(0, 0), 13, Errors.UNKNOWN_TOPIC_ID);
    assertThat(values(client.fetch(Requests.fetch(successor, readFrom(0, 0)), 13)))
        .containsExactly("new");
  }

  @Test
  void zstdIsServedAsStoredEvenInVersionsOlderThanIt(BrokerProcess broker) {
    Topic zstd = broker.createTopic(1, Map.of("compression.type", "zstd"));
    client.produce(zstd, 0, Batch.of("a"));

    assertThat(batches(client.fetch(Requests.fetch(zstd, readFrom(0, 0)), 9)))
        .extracting(RecordBatch::compressionType)
        .containsExactly(CompressionType.ZSTD);
  }

  private void assertFails(Topic target, FetchPartition wanted, int version, Errors expected) {
    PartitionData answer =
        client.fetch(Requests.fetch(target, wanted).setMaxWaitMs(Integer.MAX_VALUE), version);

    assertThat(error(answer)).isEqualTo(expected);
    assertThat(answer.records()).isNotNull();
    assertThat(answer.records().sizeInBytes()).isZero();
    assertThat(List.of(answer.highWatermark(), answer.lastStableOffset(), answer.logStartOffset()))
        .containsOnly(-1L);
  }
}
