package dev.freshet.compat.transactions;

import static org.apache.kafka.common.protocol.Errors.INVALID_PRODUCER_EPOCH;
import static org.apache.kafka.common.protocol.Errors.INVALID_PRODUCER_ID_MAPPING;
import static org.apache.kafka.common.protocol.Errors.INVALID_TXN_STATE;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.OPERATION_NOT_ATTEMPTED;
import static org.apache.kafka.common.protocol.Errors.OUT_OF_ORDER_SEQUENCE_NUMBER;
import static org.apache.kafka.common.protocol.Errors.PRODUCER_FENCED;
import static org.apache.kafka.common.protocol.Errors.TRANSACTION_ABORTABLE;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_TOPIC_OR_PARTITION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How transactions begin and end, and what a late or repeated request can do. */
@SharedBroker
class ProtocolTest {
  private final BrokerProcess broker;
  private final Topic topic;
  @AutoClose private final RawProducer old;
  @AutoClose private final RawProducer v2;

  ProtocolTest(BrokerProcess broker) {
    this.broker = broker;
    topic = broker.createTopic(2);
    old = new RawProducer(broker, Protocol.OLD).start();
    v2 = new RawProducer(broker, Protocol.V2).start();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4})
  void theOldProtocolWorksAndFencesInEveryVersion(int version) {
    var offsets = new GroupOffsets(topic);
    try (var next = old.twin()) {
      next.producerId = -1;
      next.epoch = -1;
      assertThat(next.init(version)).isEqualTo(NONE);
      assertThat(next.add(version, topic, 0)).isEqualTo(NONE);
      assertThat(next.produce(3 + 2 * version, topic, "a")).isEqualTo(NONE);
      assertThat(next.addOffsets(version, offsets.group())).isEqualTo(NONE);
      assertThat(next.commitOffsets(version, next.offsets(offsets.group(), topic, 5)))
          .isEqualTo(NONE);

      Errors fenced = version >= 2 ? PRODUCER_FENCED : INVALID_PRODUCER_EPOCH;
      assertThat(old.add(version, topic, 0)).isEqualTo(fenced);
      assertThat(old.addOffsets(version, offsets.group())).isEqualTo(fenced);
      assertThat(old.end(version, true)).isEqualTo(fenced);
      assertThat(old.produce(3 + 2 * version, topic, "b")).isEqualTo(INVALID_PRODUCER_EPOCH);
      assertThat(old.commitOffsets(version, old.offsets(offsets.group(), topic, 6)))
          .isEqualTo(INVALID_PRODUCER_EPOCH);

      assertThat(next.end(version, true)).isEqualTo(NONE);
      assertThat(next.describe().producerEpoch()).isEqualTo((short) 1);
    }
    assertThat(offsets.stable(old.client)).isEqualTo(5);
    assertThat(Committed.values(broker, topic, 1)).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void version2NeedsNoRequestToAddPartitionsOrGroups(int newer) {
    var offsets = new GroupOffsets(topic);

    assertThat(v2.produce(12 + newer, topic, "a")).isEqualTo(NONE);
    assertThat(v2.commitOffsets(5 + newer, v2.offsets(offsets.group(), topic, 5))).isEqualTo(NONE);
    v2.commit();

    assertThat(v2.epoch).isEqualTo((short) 1);
    assertThat(offsets.stable(v2.client)).isEqualTo(5);
    assertThat(Committed.values(broker, topic, 1)).containsExactly("a");
  }

  @Test
  void version2IsAnnounced() {
    var request =
        new ApiVersionsRequestData().setClientSoftwareName("raw").setClientSoftwareVersion("1");
    ApiVersionsResponseData answer = v2.client.call(request, 4);

    assertThat(answer.finalizedFeatures().find("transaction.version").maxVersionLevel())
        .isEqualTo((short) 2);
  }

  @Test
  void aWriteOutsideItsTransactionLeavesNoTrace() {
    assertThat(old.produce(10, topic, "before")).isEqualTo(INVALID_TXN_STATE);
    old.send(topic, 1, null, "inside");
    assertThat(old.produce(11, topic, "beside")).isEqualTo(TRANSACTION_ABORTABLE);
    old.commit();
    assertThat(old.produce(11, topic, "after")).isEqualTo(TRANSACTION_ABORTABLE);

    assertThat(old.client.endOffset(topic, 0)).isZero();
  }

  @Test
  void aWriteThatComesAfterItsMarkerIsRefused() {
    old.send(topic, "old");
    old.abort();
    v2.send(topic, "new");
    try (var late = v2.twin()) {
      v2.abort();

      assertThat(old.produce(11, topic, "late")).isEqualTo(TRANSACTION_ABORTABLE);
      assertThat(late.produce(12, topic, "late")).isEqualTo(INVALID_PRODUCER_EPOCH);
    }
    assertThat(old.client.endOffset(topic, 0)).isEqualTo(4);
  }

  @Test
  void writesThatRaceTheirAbortNeverHoldReadersBack() {
    try (var ender = old.twin()) {
      for (int round = 0; round < 30; round++) {
        old.send(topic, "inside");
        var request = new EndTxnRequestData().setTransactionalId(old.id);
        ender.client.send(request.setProducerId(old.producerId).setProducerEpoch(old.epoch), 4);
        while (old.produce(11, topic, "racing") == NONE) {}
        assertThat(ender.client.<EndTxnResponseData>receive().errorCode()).isZero();
      }
    }

    assertThat(Committed.values(broker, topic, 1)).isEmpty();
  }

  @Test
  void aVersion2ProducerStartsAtSequenceZero() {
    old.send(topic, "so that the log is not new");
    v2.skipSequence(topic);

    assertThat(v2.produce(12, topic, "second")).isEqualTo(OUT_OF_ORDER_SEQUENCE_NUMBER);
  }

  @Test
  void aLateEndCannotEndTheNextTransaction() {
    v2.send(topic, "first");
    try (var late = v2.twin()) {
      v2.commit();
      v2.send(topic, "second");

      assertThat(late.end(true)).isEqualTo(PRODUCER_FENCED);
    }
    assertThat(v2.describe().transactionState()).isEqualTo("Ongoing");
  }

  @ParameterizedTest
  @CsvSource({"OLD, true", "OLD, false", "V2, true", "V2, false"})
  void anEndCanBeRepeatedButNotReversed(Protocol protocol, boolean commit) {
    RawProducer producer = protocol == Protocol.OLD ? old : v2;
    producer.send(topic, "a");
    try (var retry = producer.twin()) {
      assertThat(producer.end(commit)).isEqualTo(NONE);

      assertThat(retry.end(!commit)).isEqualTo(INVALID_TXN_STATE);
      assertThat(retry.end(commit)).isEqualTo(NONE);
      assertThat(retry.epoch).isEqualTo(producer.epoch);
    }
    assertThat(producer.client.endOffset(topic, 0)).isEqualTo(2);
  }

  @Test
  void onlyAVersion2AbortSucceedsWithNothingBegun() {
    assertThat(old.end(true)).isEqualTo(INVALID_TXN_STATE);
    assertThat(old.end(false)).isEqualTo(INVALID_TXN_STATE);
    assertThat(v2.end(true)).isEqualTo(INVALID_TXN_STATE);
    v2.abort();
    v2.abort();

    assertThat(v2.epoch).isEqualTo((short) 2);
  }

  @Test
  void aTransactionWithPartitionsButNoDataCommits() {
    assertThat(old.add(3, topic, 0)).isEqualTo(NONE);
    old.commit();

    assertThat(old.client.endOffset(topic, 0)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 5})
  void aProducerCanAskTwiceForItsNextEpochButNotOnceItIsFenced(int version) {
    try (var retry = old.twin();
        var successor = old.twin()) {
      assertThat(old.init(version)).isEqualTo(NONE);
      assertThat(retry.init(version)).isEqualTo(NONE);
      assertThat(List.of(old.epoch, retry.epoch)).containsOnly((short) 1);

      successor.start();
      assertThat(old.init(version))
          .isEqualTo(version >= 4 ? PRODUCER_FENCED : INVALID_PRODUCER_EPOCH);
    }
  }

  @Test
  @Differs("stale-init")
  void aFencedProducerCannotAbortItsSuccessorsTransaction() {
    try (var successor = v2.twin().start()) {
      successor.send(topic, "a");

      assertThat(v2.init(5)).isEqualTo(PRODUCER_FENCED);
      successor.commit();
    }
  }

  @Test
  void anotherProducerIdIsNoOwner() {
    old.producerId = v2.producerId;

    assertThat(old.add(3, topic, 0)).isEqualTo(INVALID_PRODUCER_ID_MAPPING);
    assertThat(old.end(true)).isEqualTo(INVALID_PRODUCER_ID_MAPPING);
    assertThat(old.produce(11, topic, "a")).isEqualTo(INVALID_PRODUCER_ID_MAPPING);
    assertThat(old.init(5)).isEqualTo(PRODUCER_FENCED);
  }

  /** The answer is not decoded: Kafka's message classes would take minutes over it. */
  @Test
  @FreshetOnly
  void manyPartitionsAreAnsweredInLinearTime() {
    Integer[] partitions = IntStream.range(0, 500_000).boxed().toArray(Integer[]::new);
    var request = new AddPartitionsToTxnRequestData().setV3AndBelowTransactionalId(old.id);

    old.client.send(request.setV3AndBelowTopics(old.claim(topic, partitions).topics()), 0);

    assertThat(old.client.readFrame().remaining()).isGreaterThan(6 * partitions.length);
  }

  @Test
  void oneUnknownPartitionKeepsAllOut() {
    assertThat(old.add(3, topic, 9, 0)).isEqualTo(UNKNOWN_TOPIC_OR_PARTITION);
    assertThat(old.add(3, topic, 0, 9)).isEqualTo(OPERATION_NOT_ATTEMPTED);
    assertThat(old.describe().transactionState()).isEqualTo("Empty");
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 5})
  void oneRequestVerifiesForOneTransactionAndAddsForAnother(int version) {
    old.send(topic, "a");
    var request = new AddPartitionsToTxnRequestData();
    request.transactions().add(old.claim(topic, 0, 1).setVerifyOnly(true));
    request.transactions().add(v2.claim(topic, 1));

    var results =
        old.client.<AddPartitionsToTxnResponseData>call(request, version).resultsByTransaction();

    assertThat(results.find(old.id).topicResults().find(topic.name()).resultsByPartition())
        .extracting("partitionIndex", "partitionErrorCode")
        .containsExactlyInAnyOrder(tuple(0, NONE.code()), tuple(1, TRANSACTION_ABORTABLE.code()));
    assertThat(old.describe().topics().find(topic.name()).partitions()).containsExactly(0);
    assertThat(v2.describe().topics().find(topic.name()).partitions()).containsExactly(1);
  }
}
