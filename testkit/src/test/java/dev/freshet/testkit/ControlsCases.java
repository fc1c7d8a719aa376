package dev.freshet.testkit;

import static dev.freshet.testkit.Clients.send;
import static dev.freshet.testkit.Clients.stored;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each control does the same on one node and on three. */
abstract class ControlsCases {
  private Freshet broker;

  @BeforeEach
  void reset(Freshet shared) {
    broker = shared;
    broker.reset();
  }

  @Test
  void aRecordIsReadWhole() throws Exception {
    var sent = new ProducerRecord<>("orders", 2, 4711L, "tea", "Grüntee");
    sent.headers().add("trace", "7".getBytes(UTF_8));
    try (var producer = Clients.producer(broker.clientProperties())) {
      producer.send(sent).get();
    }

    StoredRecord record = broker.awaitRecords("orders", 1).get(0);

    assertThat(record).hasToString("orders-2@0 tea=Grüntee");
    assertThat(record.timestamp()).isEqualTo(Instant.ofEpochMilli(4711));
    assertThat(record.headers()).singleElement().hasToString("trace=7");
  }

  @Test
  void anErrorHitsOnlyTheChosenRequests() throws Exception {
    Map<String, Object> shop = broker.clientProperties();
    shop.put("client.id", "shop");
    Requests ofShop = broker.requests("Produce").clientId("shop").topic("orders");
    Fault elsewhere = ofShop.partition(1).disconnect();
    Fault fault =
        ofShop.node(broker.leaderOf("orders", 0).id()).times(1).failWith("MESSAGE_TOO_LARGE");

    send(broker.clientProperties(), "orders", "another client");
    send(shop, "invoices", "another topic");
    assertThatThrownBy(() -> send(shop, "orders", "hit"))
        .hasCauseInstanceOf(RecordTooLargeException.class);
    send(shop, "orders", "used up");

    assertThat(stored(broker, "orders")).containsExactly("another client", "used up");
    assertThat(fault.hits()).isOne();
    assertThat(elsewhere.hits()).isZero();
  }

  @Test
  void aLostAnswerLeavesTheRecordAndADroppedRequestDoesNot() {
    Map<String, Object> once = broker.clientProperties();
    once.putAll(Map.of("enable.idempotence", false, "retries", 0));

    broker.requests("Produce").times(1).disconnect();
    assertThatThrownBy(() -> send(once, "orders", "dropped"))
        .hasCauseInstanceOf(NetworkException.class);
    broker.requests("Produce").times(1).loseAnswer();
    assertThatThrownBy(() -> send(once, "orders", "stored"))
        .hasCauseInstanceOf(NetworkException.class);

    assertThat(broker.awaitRecords("orders", 1)).map(StoredRecord::value).containsExactly("stored");
  }

  @Test
  void aDelayedRequestGoesOnWhenItsFaultIsClosed() throws Exception {
    try (var producer = Clients.producer(broker.clientProperties())) {
      Fault fault = broker.requests("Produce").delay(Duration.ofHours(1));
      var sent = producer.send(new ProducerRecord<>("orders", "late"));
      fault.awaitHits(1);
      assertThat(broker.records("orders")).isEmpty();

      fault.close();

      assertThat(sent.get().offset()).isZero();
    }
  }

  @Test
  void timeExpiresRecordsAndAResetPutsItBack() throws Exception {
    send(broker.clientProperties(), "orders", "old");

    broker.advanceClock(Duration.ofDays(8));
    assertThat(broker.records("orders")).isEmpty();
    assertThat(broker.now()).isAfter(Instant.now().plus(Duration.ofDays(7)));

    broker.reset();
    assertThat(broker.now()).isBefore(Instant.now().plus(Duration.ofDays(1)));
  }

  @Test
  void compactionLeavesTheLatestOfEachKey() throws Exception {
    broker.createTopic("prices", 1, Map.of("cleanup.policy", "compact"));
    try (var producer = Clients.producer(broker.clientProperties())) {
      for (String price : new String[] {"3", "4", "5"}) {
        producer.send(new ProducerRecord<>("prices", "tea", price)).get();
      }
    }

    broker.compact("prices");

    assertThat(stored(broker, "prices")).containsExactly("5");
  }

  @Test
  void aGroupIsAwaitedAndExpired() throws Exception {
    send(broker.clientProperties(), "orders", "a", "b");
    Map<String, Object> manual = broker.clientProperties();
    manual.putAll(Map.of("enable.auto.commit", false, "client.id", "biller"));
    try (var consumer = Clients.consumer(manual, "billing", "orders")) {
      Clients.poll(consumer, 2);
      broker.awaitStableGroup("billing", 1);
      assertThatThrownBy(() -> broker.awaitNoLag("billing", Duration.ZERO))
          .isInstanceOf(AssertionError.class)
          .hasMessageContainingAll("biller", "orders-0");

      consumer.commitSync();
      broker.awaitNoLag("billing");

      assertThat(broker.expireMembers("billing")).isOne();
      broker.awaitStableGroup("billing", 0);
    }
  }

  @Test
  void aResetLeavesOnlyTheBuildersTopics() throws Exception {
    send(broker.clientProperties(), "orders", "a");
    broker.createTopic("invoices", 1);

    broker.reset();

    assertThat(broker.records("orders")).isEmpty();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> broker.records("invoices"))
        .withMessageContaining("no topic 'invoices'");
  }

  @Test
  void aClientThatAsksForATopicDuringAResetDoesNotCreateIt() throws Exception {
    Map<String, Object> eager = broker.clientProperties();
    eager.putAll(Map.of("metadata.max.age.ms", 0, "retry.backoff.ms", 0));
    try (var producer = Clients.producer(eager)) {
      producer.partitionsFor("orders"); // From now on it asks for the topic all the time.
      for (int i = 0; i < 5; i++) {
        broker.reset();

        assertThat(broker.leaderOf("orders", 2).isRunning()).isTrue();
      }
    }
  }

  @Test
  void aMisspeltFaultIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> broker.requests().failWith("NOT_AN_ERROR"))
        .withMessageContaining("NOT_AN_ERROR");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> broker.requests("Prodduce").disconnect())
        .withMessageContaining("Prodduce");
  }
}
