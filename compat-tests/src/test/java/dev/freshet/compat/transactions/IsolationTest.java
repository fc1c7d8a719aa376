package dev.freshet.compat.transactions;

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
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarker;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarkerTopic;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Fetch and ListOffsets show of open and aborted transactions. */
@SharedBroker
class IsolationTest {
  private static final byte READ_COMMITTED = 1;

  private final Topic topic;
  @AutoClose private final RawProducer first;
  @AutoClose private final RawProducer second;
  @AutoClose private final RawClient reader;

  IsolationTest(BrokerProcess broker) {
    topic = broker.createTopic(1);
    first = new RawProducer(broker, Protocol.OLD).start();
    second = new RawProducer(broker, Protocol.V2).start();
    reader = broker.connect();
  }

  @Test
  void readCommittedStopsAtTheOldestOpenTransaction() {
    reader.produce(topic, 0, Batch.of("plain"));
    first.send(topic, "open");
    second.send(topic, "committed");
    second.commit();

    PartitionData answer = reader.fetch(committedFrom(0), 12);

    assertThat(Answers.values(answer)).containsExactly("plain");
    assertThat(answer.lastStableOffset()).isEqualTo(1);
    assertThat(answer.highWatermark()).isEqualTo(4);
    assertThat(Answers.error(reader.fetch(committedFrom(2), 12))).isEqualTo(Errors.NONE);
    assertThat(Answers.bytes(reader.fetch(committedFrom(2), 12))).isEmpty();
    assertThat(Answers.batches(reader.fetch(topic, 0, 0))).hasSize(4);
    assertThat(reader.fetch(topic, 0, 0).lastStableOffset()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 12, 18})
  void everyAbortedTransactionThatOverlapsIsListed(int version) {
    first.send(topic, "0");
    second.send(topic, "1");
    second.abort();
    first.send(topic, "3");
    first.abort();

    assertThat(reader.fetch(committedFrom(0), version).abortedTransactions())
        .extracting("producerId", "firstOffset")
        .containsExactlyInAnyOrder(tuple(first.producerId, 0L), tuple(second.producerId, 1L));
    assertThat(reader.fetch(committedFrom(3), version).abortedTransactions())
        .extracting("producerId", "firstOffset")
        .containsExactly(tuple(first.producerId, 0L));
    assertThat(reader.fetch(topic, 0, 0).abortedTransactions()).isNull();
  }

  @Test
  void aWaitingFetchIsWokenByTheMarkerAndToldOfTheAbort() {
    first.send(topic, "doomed");
    reader.send(committedFrom(0).setMaxWaitMs(600_000), 12);
    second.send(topic, "open");
    assertThat(reader.staysSilentFor(Duration.ofMillis(200))).isTrue();

    first.abort();

    PartitionData answer = Answers.partitions(reader.<FetchResponseData>receive()).get(0);
    assertThat(Answers.values(answer)).containsExactly("doomed");
    assertThat(answer.abortedTransactions())
        .extracting("producerId")
        .containsExactly(first.producerId);
  }

  @Test
  void listOffsetsFindsNothingInAnOpenTransaction() {
    reader.produce(topic, 0, Batch.of().add(1000, null, "plain"));
    first.send(topic, "open");

    assertThat(committedOffsetFor(Requests.LATEST)).isEqualTo(1);
    assertThat(committedOffsetFor(2000)).isEqualTo(-1);
    assertThat(reader.endOffset(topic, 0)).isEqualTo(2);

    first.commit();
    assertThat(committedOffsetFor(Requests.LATEST)).isEqualTo(3);
    assertThat(committedOffsetFor(2000)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aMarkerFromOutsideEndsATransactionUnlessItIsStale(int version) {
    first.start();
    first.send(topic, "a");

    assertThat(writeAbort(version, first.epoch - 1, 5)).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
    assertThat(committedOffsetFor(Requests.LATEST)).isZero();
    assertThat(writeAbort(version, first.epoch, 5)).isEqualTo(Errors.NONE);
    assertThat(writeAbort(version, first.epoch, 5)).isEqualTo(Errors.NONE);
    assertThat(writeAbort(version, first.epoch, 4))
        .isEqualTo(Errors.TRANSACTION_COORDINATOR_FENCED);

    assertThat(committedOffsetFor(Requests.LATEST)).isEqualTo(3);
    assertThat(reader.fetch(committedFrom(0), 12).abortedTransactions()).hasSize(1);
  }

  private Errors writeAbort(int version, int epoch, int coordinatorEpoch) {
    var marker =
        new WritableTxnMarker().setProducerId(first.producerId).setProducerEpoch((short) epoch);
    marker
        .topics()
        .add(new WritableTxnMarkerTopic().setName(topic.name()).setPartitionIndexes(List.of(0)));
    var request =
        new WriteTxnMarkersRequestData()
            .setMarkers(List.of(marker.setCoordinatorEpoch(coordinatorEpoch)));
    WriteTxnMarkersResponseData answer = reader.call(request, version);
    return Errors.forCode(answer.markers().get(0).topics().get(0).partitions().get(0).errorCode());
  }

  private FetchRequestData committedFrom(long offset) {
    return Requests.fetch(topic, Requests.readFrom(0, offset)).setIsolationLevel(READ_COMMITTED);
  }

  private long committedOffsetFor(long timestamp) {
    return reader
        .listOffsets(
            Requests.listOffsets(topic.name(), 0, timestamp).setIsolationLevel(READ_COMMITTED), 11)
        .offset();
  }
}
