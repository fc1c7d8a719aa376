package dev.freshet.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.junit.WithFreshet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidRecordStateException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@WithFreshet(
    topics = {"jobs", "mails"},
    perClass = true)
class ShareControlsTest {
  private Freshet broker;

  @BeforeEach
  void startAtTheBeginning(Freshet shared) throws Exception {
    broker = shared;
    broker.reset();
    try (var admin = Admin.create(broker.clientProperties())) {
      var start = Map.of(new TopicPartition("jobs", 0), 0L, new TopicPartition("mails", 0), 0L);
      admin.alterShareGroupOffsets("workers", start).all().get();
    }
  }

  @Test
  void advancingTheClockExpiresALock() throws Exception {
    Clients.send(broker.clientProperties(), "jobs", "wash");
    Fault noMoreForIt;
    try (var slow = worker()) {
      assertThat(next(slow)).isEqualTo("wash#1");
      // A consumer may go on fetching in the background, and would take the record again itself.
      noMoreForIt = broker.requests("ShareFetch").topic("jobs").failWith("KAFKA_STORAGE_ERROR");

      broker.advanceClock(Duration.ofSeconds(30));

      assertThat(slow.commitSync().values())
          .singleElement()
          .satisfies(
              error -> assertThat(error).containsInstanceOf(InvalidRecordStateException.class));
    }
    noMoreForIt.close();
    try (var other = worker()) {
      assertThat(next(other)).isEqualTo("wash#2");
    }
  }

  @Test
  void aFaultOnATopicReachesASessionAndCostsNoDelivery() throws Exception {
    Clients.send(broker.clientProperties(), "jobs", "wash");
    try (var worker = worker()) {
      assertThat(next(worker)).isEqualTo("wash#1");
      worker.commitSync();

      Fault fault = broker.requests("ShareFetch").topic("jobs").failWith("KAFKA_STORAGE_ERROR");
      Clients.send(broker.clientProperties(), "jobs", "dry");
      Clients.send(broker.clientProperties(), "mails", "hello");
      assertThat(next(worker)).isEqualTo("hello#1");
      assertThat(fault.hits()).isPositive();

      fault.close();
      assertThat(next(worker)).isEqualTo("dry#1");
    }
  }

  @Test
  void aFaultRefusesAnAcknowledgement() throws Exception {
    Clients.send(broker.clientProperties(), "jobs", "wash");
    try (var worker = worker()) {
      next(worker);

      broker.requests("ShareAcknowledge").topic("jobs").failWith("TOPIC_AUTHORIZATION_FAILED");

      assertThat(worker.commitSync().values())
          .singleElement()
          .satisfies(
              error -> assertThat(error).containsInstanceOf(TopicAuthorizationException.class));
      broker.advanceClock(Duration.ofSeconds(30));
      assertThat(next(worker)).isEqualTo("wash#2");
    }
  }

  private KafkaShareConsumer<String, String> worker() {
    Map<String, Object> settings = broker.clientProperties();
    settings.putAll(Map.of("group.id", "workers", "fetch.max.wait.ms", 50));
    var worker =
        new KafkaShareConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    worker.subscribe(List.of("jobs", "mails"));
    return worker;
  }

  /** Patient for less than a lock lasts, so that only the advance can have ended it. */
  private static String next(KafkaShareConsumer<String, String> worker) {
    var records = worker.poll(Duration.ofSeconds(25));
    assertThat(records).hasSize(1);
    var record = records.iterator().next();
    return record.value() + "#" + record.deliveryCount().orElseThrow();
  }
}
