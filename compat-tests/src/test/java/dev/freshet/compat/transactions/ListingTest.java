package dev.freshet.compat.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** DescribeTransactions and ListTransactions. */
@SharedBroker
class ListingTest {
  private final BrokerProcess broker;
  private final Topic topic;
  @AutoClose private final RawProducer open;
  @AutoClose private final RawProducer idle;

  ListingTest(BrokerProcess broker) {
    this.broker = broker;
    topic = broker.createTopic(2);
    open = new RawProducer(broker, Protocol.V2).start();
    idle = new RawProducer(broker, Protocol.V2).start();
    open.send(topic, 1, null, "a");
  }

  @Test
  void aDescriptionShowsTheOpenTransaction() {
    var described = open.describe();

    assertThat(described)
        .extracting("transactionState", "producerId", "producerEpoch", "transactionTimeoutMs")
        .containsExactly("Ongoing", open.producerId, open.epoch, open.timeoutMs);
    assertThat(described.transactionStartTimeMs())
        .isBetween(System.currentTimeMillis() - 600_000, System.currentTimeMillis());
    assertThat(described.topics())
        .extracting("topic", "partitions")
        .containsExactly(tuple(topic.name(), List.of(1)));
    assertThat(idle.describe().transactionStartTimeMs()).isEqualTo(-1);
    try (var unknown = new RawProducer(broker, Protocol.V2)) {
      assertThat(RawProducer.settled(() -> unknown.describe().errorCode()))
          .isEqualTo(Errors.TRANSACTIONAL_ID_NOT_FOUND);
    }
  }

  @Test
  @Differs("repeated-transactions")
  void anIdThatIsNamedTwiceIsDescribedOnce() {
    var request =
        new DescribeTransactionsRequestData()
            .setTransactionalIds(List.of(open.id, idle.id, open.id));

    assertThat(open.client.<DescribeTransactionsResponseData>call(request, 0).transactionStates())
        .extracting("transactionalId")
        .containsExactly(open.id, idle.id);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aListIsFilteredByProducerAndState(int version) {
    assertThat(list(ofBoth(), version).transactionStates())
        .extracting("transactionalId", "producerId", "transactionState")
        .containsExactlyInAnyOrder(
            tuple(open.id, open.producerId, "Ongoing"), tuple(idle.id, idle.producerId, "Empty"));

    var answer = list(ofBoth().setStateFilters(List.of("Ongoing", "Dead", "Sleepy")), version);
    assertThat(answer.transactionStates()).extracting("transactionalId").containsExactly(open.id);
    assertThat(answer.unknownStateFilters()).containsExactly("Sleepy");
    assertThat(list(ofBoth().setStateFilters(List.of("Sleepy")), version).transactionStates())
        .isEmpty();
  }

  @Test
  void aListIsFilteredByDuration() {
    var request = ofBoth().setStateFilters(List.of("Ongoing"));

    assertThat(list(request.setDurationFilter(600_000), 1).transactionStates()).isEmpty();
    Eventually.holds(
        () -> assertThat(list(request.setDurationFilter(1), 1).transactionStates()).hasSize(1));
  }

  @Test
  void aPatternMustMatchTheWholeId() {
    assertThat(
            list(ofBoth().setTransactionalIdPattern(".*" + idle.id.substring(2)), 2)
                .transactionStates())
        .extracting("transactionalId")
        .containsExactly(idle.id);
    assertThat(list(ofBoth().setTransactionalIdPattern("txn"), 2).transactionStates()).isEmpty();
    assertThat(list(ofBoth().setTransactionalIdPattern("(txn"), 2).errorCode())
        .isEqualTo(Errors.INVALID_REGULAR_EXPRESSION.code());
  }

  private ListTransactionsRequestData ofBoth() {
    return new ListTransactionsRequestData()
        .setProducerIdFilters(List.of(open.producerId, idle.producerId));
  }

  private ListTransactionsResponseData list(ListTransactionsRequestData request, int version) {
    RawProducer.settled(
        () -> open.client.<ListTransactionsResponseData>call(request, version).errorCode());
    return open.client.call(request, version);
  }
}
