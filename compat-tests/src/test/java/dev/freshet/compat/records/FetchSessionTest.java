package dev.freshet.compat.records;

import static dev.freshet.compat.harness.Answers.partitions;
import static dev.freshet.compat.harness.Answers.values;
import static dev.freshet.compat.harness.Requests.readFrom;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Answers;
import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.OnePartition;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import dev.freshet.compat.harness.Versions;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.ForgottenTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@SharedBroker
class FetchSessionTest {
  private final Topic topic;
  @AutoClose private final RawClient client;
  private int version = 17;
  private int sessionId;
  private int epoch;

  FetchSessionTest(BrokerProcess broker) {
    topic = broker.createTopic(3);
    client = broker.connect();
  }

  static IntStream versions() {
    return Versions.of(ApiKeys.FETCH).filter(version -> version >= 7);
  }

  @ParameterizedTest
  @MethodSource("versions")
  void answersHoldOnlyWhatChangedInEveryVersion(int version) {
    this.version = version;
    assertThat(indexes(open(readFrom(0, 0), readFrom(1, 0)))).containsExactly(0, 1);
    assertThat(partitions(next())).isEmpty();

    client.produce(topic, 1, Batch.of("a"));

    assertThat(partitions(next()))
        .extracting(PartitionData::partitionIndex, Answers::values)
        .containsExactly(tuple(1, List.of("a")));
    assertThat(indexes(next())).as("until the client moves on").containsExactly(1);
    assertThat(partitions(next(readFrom(1, 1)))).isEmpty();
  }

  @Test
  void aPartitionThatJoinsIsAnsweredOnceThoughItIsEmpty() {
    open(readFrom(0, 0));

    assertThat(indexes(next(readFrom(2, 0)))).containsExactly(2);
    assertThat(partitions(next())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {12, 13})
  void aForgottenPartitionIsNoLongerAnswered(int version) {
    this.version = version;
    open(readFrom(0, 0), readFrom(1, 0));
    client.produce(topic, 0, Batch.of("a"));
    client.produce(topic, 1, Batch.of("b"));
    var forgotten =
        new ForgottenTopic()
            .setTopic(topic.name())
            .setTopicId(topic.id())
            .setPartitions(List.of(0));

    assertThat(
            indexes(client.call(incremental().setForgottenTopicsData(List.of(forgotten)), version)))
        .containsExactly(1);
    assertThat(indexes(next())).containsExactly(1);
  }

  @Test
  void aMovedLogStartIsAnswered() {
    client.produce(topic, 0, Batch.of("a", "b"));
    open(readFrom(0, 2), readFrom(1, 0));

    client.deleteRecords(topic, 0, 1);

    assertThat(partitions(next())).extracting(PartitionData::logStartOffset).containsExactly(1L);
    assertThat(partitions(next())).isEmpty();
  }

  @Test
  void aMovedHighWatermarkIsAnsweredThoughNoRecordFits() {
    open(readFrom(0, 0), readFrom(1, 0));
    client.produce(topic, 0, Batch.of("a"));
    client.produce(topic, 1, Batch.of("b"));

    assertThat(partitions(client.call(incremental().setMaxBytes(1), version)))
        .extracting(Answers::values, PartitionData::highWatermark)
        .containsExactly(tuple(List.of("a"), 1L), tuple(List.of(), 1L));
  }

  @Test
  void anErrorIsAnsweredWhileItLastsAndSoIsItsEnd() {
    open(readFrom(0, 0));

    assertThat(partitions(next(readFrom(0, 9))))
        .extracting(Answers::error)
        .containsExactly(Errors.OFFSET_OUT_OF_RANGE);
    assertThat(partitions(next()))
        .extracting(Answers::error)
        .containsExactly(Errors.OFFSET_OUT_OF_RANGE);
    assertThat(partitions(next(readFrom(0, 0))))
        .extracting(Answers::error)
        .containsExactly(Errors.NONE);
  }

  @Test
  void refusesAWrongEpochAndKeepsTheSession() {
    open(readFrom(0, 0));

    assertRefused(
        new FetchRequestData().setSessionId(sessionId).setSessionEpoch(5),
        Errors.INVALID_FETCH_SESSION_EPOCH);
    assertThat(partitions(next())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0})
  void aFullFetchEndsTheSessionThatItNames(int fullEpoch) {
    open(readFrom(0, 0));

    FetchResponseData answer =
        client.call(
            Requests.fetch(topic, readFrom(1, 0))
                .setSessionId(sessionId)
                .setSessionEpoch(fullEpoch),
            version);

    assertThat(indexes(answer)).containsExactly(1);
    assertThat(answer.sessionId() != 0).as("opens another").isEqualTo(fullEpoch == 0);
    assertRefused(incremental(), Errors.FETCH_SESSION_ID_NOT_FOUND);
  }

  @Test
  void aSessionCannotSwitchBetweenNamesAndIds() {
    version = 12;
    open(readFrom(0, 0));
    version = 13;

    assertRefused(incremental(), Errors.FETCH_SESSION_TOPIC_ID_ERROR);
  }

  @Test
  void aSessionOutlivesItsConnection(BrokerProcess broker) {
    open(readFrom(0, 0));
    client.produce(topic, 0, Batch.of("a"));
    client.close();

    try (var other = broker.connect()) {
      assertThat(values(other.fetch(incremental(), version))).containsExactly("a");
    }
  }

  @Test
  @FreshetOnly
  void withEverySlotInUseAFetchIsServedWithoutASession() {
    try (var broker =
            BrokerProcess.create().set("max.incremental.fetch.session.cache.slots", 2).start();
        var log = OnePartition.create(broker)) {
      log.append(Batch.of("a"));
      var request = Requests.fetch(log.topic(), readFrom(0, 0)).setSessionEpoch(0);

      List<FetchResponseData> answers =
          Stream.generate(() -> log.client().<FetchResponseData>call(request, 12))
              .limit(4)
              .toList();

      assertThat(answers)
          .extracting(answer -> answer.sessionId() != 0)
          .containsExactly(true, true, false, false);
      assertThat(answers)
          .extracting(answer -> values(partitions(answer).get(0)))
          .containsOnly(List.of("a"));
    }
  }

  private FetchResponseData open(FetchPartition... wanted) {
    FetchResponseData answer =
        client.call(Requests.fetch(topic, wanted).setSessionEpoch(0), version);
    sessionId = answer.sessionId();
    assertThat(sessionId).isNotZero();
    return answer;
  }

  private FetchResponseData next(FetchPartition... changed) {
    FetchResponseData answer = client.call(incremental(changed), version);
    assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.NONE);
    assertThat(answer.sessionId()).isEqualTo(sessionId);
    return answer;
  }

  private FetchRequestData incremental(FetchPartition... changed) {
    var request = changed.length == 0 ? new FetchRequestData() : Requests.fetch(topic, changed);
    return request.setSessionId(sessionId).setSessionEpoch(++epoch);
  }

  private void assertRefused(FetchRequestData request, Errors expected) {
    FetchResponseData answer = client.call(request, version);
    assertThat(Errors.forCode(answer.errorCode())).isEqualTo(expected);
    assertThat(answer.sessionId()).isZero();
    assertThat(answer.responses()).isEmpty();
  }

  private static List<Integer> indexes(FetchResponseData answer) {
    return partitions(answer).stream().map(PartitionData::partitionIndex).toList();
  }
}
