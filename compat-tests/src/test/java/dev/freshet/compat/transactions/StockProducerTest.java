package dev.freshet.compat.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SharedBroker
class StockProducerTest {
  private final String id = Names.unique("txn");
  private final BrokerProcess broker;
  private final Topic topic;

  StockProducerTest(BrokerProcess broker) {
    this.broker = broker;
    this.topic = broker.createTopic(2);
  }

  @Test
  void readersSeeCommittedTransactionsOnly() {
    try (var producer = start()) {
      for (String name : List.of("kept", "dropped", "also kept")) {
        begin(producer, name);
        if (name.endsWith("kept")) {
          producer.commitTransaction();
        } else {
          producer.abortTransaction();
        }
      }
    }

    assertThat(Committed.values(broker, topic, 2))
        .containsExactly("kept 0", "also kept 0", "kept 1", "also kept 1");
  }

  @Test
  void transactionsWithoutRecordsSucceedAndWriteNothing() {
    try (var producer = start();
        var client = broker.connect()) {
      producer.beginTransaction();
      producer.commitTransaction();
      producer.beginTransaction();
      producer.abortTransaction();

      assertThat(client.endOffset(topic, 0)).isZero();
    }
  }

  @Test
  void aNewInstanceFencesTheOldAndAbortsItsTransaction() {
    try (var zombie = start()) {
      begin(zombie, "zombie");
      try (var successor = start()) {
        assertThatThrownBy(zombie::commitTransaction).isInstanceOf(ProducerFencedException.class);
        begin(successor, "successor");
        successor.commitTransaction();
      }
    }

    assertThat(Committed.values(broker, topic, 2)).containsExactly("successor 0", "successor 1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMembersOffsetsShareTheFateOfItsOutput(boolean commit) {
    Topic input = broker.createTopic(1);
    TopicPartition source = input.partition(0);
    try (var producer = start();
        var consumer = broker.consumer(Map.of("group.id", Names.unique("group")))) {
      consumer.subscribe(List.of(input.name()));
      Eventually.holds(
          () -> {
            consumer.poll(Duration.ofMillis(50));
            assertThat(consumer.assignment()).isNotEmpty();
          });
      begin(producer, "output");
      producer.sendOffsetsToTransaction(
          Map.of(source, new OffsetAndMetadata(7, "note")), consumer.groupMetadata());
      if (commit) {
        producer.commitTransaction();
      } else {
        producer.abortTransaction();
      }

      OffsetAndMetadata expected = commit ? new OffsetAndMetadata(7, "note") : null;
      Eventually.holds(
          () -> assertThat(consumer.committed(Set.of(source)).get(source)).isEqualTo(expected));
    }
    assertThat(Committed.values(broker, topic, 2)).hasSize(commit ? 2 : 0);
  }

  @Test
  void aTransactionEndsThoughOneOfItsTopicsWasDeleted() throws Exception {
    Topic doomed = broker.createTopic(1);
    try (var producer = start();
        var admin = broker.admin()) {
      begin(producer, "first");
      producer.send(new ProducerRecord<>(doomed.name(), "lost")).get();
      admin.deleteTopics(List.of(doomed.name())).all().get();
      producer.commitTransaction();
      begin(producer, "second");
      producer.commitTransaction();
    }

    assertThat(Committed.values(broker, topic, 1)).containsExactly("first 0", "second 0");
  }

  @Test
  void aTimeoutAboveTheBrokersLimitIsRefused() {
    try (var producer =
        broker.producer(Map.of("transactional.id", id, "transaction.timeout.ms", 900_001))) {
      assertThatThrownBy(producer::initTransactions)
          .hasStackTraceContaining("transaction.max.timeout.ms");
    }
  }

  private KafkaProducer<String, String> start() {
    var producer = broker.producer(Map.of("transactional.id", id));
    producer.initTransactions();
    return producer;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
  private void begin(KafkaProducer<String, String> producer, String name) {
    producer.beginTransaction();
    for (int partition = 0; partition < 2; partition++) {
      producer.send(new ProducerRecord<>(topic.name(), partition, null, name + " " + partition));
    }
    producer.flush();
  }
}
