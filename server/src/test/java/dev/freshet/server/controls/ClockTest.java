package dev.freshet.server.controls;

import static dev.freshet.server.controls.Lab.PATIENCE;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ClockTest {
  @RegisterExtension
  static final Lab lab =
      new Lab("log.retention.check.interval.ms=50", "log.initial.task.delay.ms=1");

  private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

  private final Controls controls = lab.controls();

  @Test
  void recordsAgeOnlyByTheAdvancesThatCameAfterThem() throws Exception {
    lab.createTopic("orders", 1);
    var producer = lab.producer();
    Lab.send(producer, "orders", "first");
    controls.advanceClock(ofDays(4));
    Lab.send(producer, "orders", "second");
    assertThat(lab.values("orders")).containsExactly("first", "second");

    controls.advanceClock(ofDays(4));
    assertThat(lab.values("orders")).containsExactly("second");
    Lab.send(producer, "orders", "third");
    controls.advanceClock(ofDays(4));

    var consumer = lab.consumer();
    consumer.assign(List.of(ORDERS));
    assertThat(Lab.take(consumer, 1)).containsExactly("third");
    assertThat(consumer.beginningOffsets(List.of(ORDERS))).containsEntry(ORDERS, 2L);
  }

  @Test
  void afterWeeksRealTimestampsAreStillAcceptedAndKept() throws Exception {
    lab.createTopic("orders", 1, "message.timestamp.before.max.ms=3600000");
    lab.createTopic("witness", 1, "retention.ms=1");
    var producer = lab.producer();
    Lab.send(producer, "orders", "old");
    controls.advanceClock(ofDays(70));

    Lab.send(producer, "orders", "new");
    for (int pass = 0; pass < 2; pass++) { // Retention has run from start to end in between.
      Lab.send(producer, "witness", "doomed");
      Lab.eventually(() -> lab.values("witness").isEmpty());
    }

    assertThat(lab.values("orders")).containsExactly("new");
    long yesterday = System.currentTimeMillis() - ofDays(1).toMillis();
    assertThatThrownBy(
            producer.send(new ProducerRecord<>("orders", 0, yesterday, null, "stale"))::get)
        .hasCauseInstanceOf(InvalidTimestampException.class);
  }

  @Test
  void timeFlowsOnFromWhereTheClockWasMovedTo() throws Exception {
    lab.createTopic("orders", 1, "retention.ms=" + ofDays(1).plusMillis(300).toMillis());
    Lab.send(lab.producer(), "orders", "a");

    controls.advanceClock(ofDays(1));

    Lab.eventually(() -> lab.values("orders").isEmpty());
  }

  @Test
  void theBrokersOwnTimestampsFollowTheClockAndAgeWithIt() throws Exception {
    lab.createTopic("orders", 1, "message.timestamp.type=LogAppendTime");
    Instant before = controls.now();
    controls.advanceClock(ofDays(30));

    long stampedMs = lab.producer().send(new ProducerRecord<>("orders", "a")).get().timestamp();

    assertThat(stampedMs)
        .isBetween(before.plus(ofDays(30)).toEpochMilli(), controls.now().toEpochMilli());
    controls.advanceClock(ofDays(6));
    assertThat(lab.values("orders")).containsExactly("a");
    controls.advanceClock(ofDays(2));
    assertThat(lab.values("orders")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aConnectedMemberKeepsItsPlaceItsOffsetsAndItsFetch(String protocol) throws Exception {
    lab.createTopic("orders", 1);
    var consumer = lab.member("billing", protocol, "orders");
    consumer.commitSync(Map.of(ORDERS, new OffsetAndMetadata(0)));
    GroupReport before = controls.await().stable("billing", 1, PATIENCE);

    controls.advanceClock(ofDays(365));

    assertThat(controls.describeGroup("billing")).isEqualTo(before);
    assertThat(lab.offsets("billing")).containsKey(ORDERS);
    Lab.send(lab.producer(), "orders", "a");
    assertThat(Lab.take(consumer, 1)).containsExactly("a");
    consumer.commitSync();
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void theSessionOfAMemberThatIsGoneEndsWhenTheAdvancesAddUpToIt(String protocol) throws Exception {
    lab.createTopic("orders", 1);
    lab.member("billing", protocol, "orders", "group.instance.id=one").close();

    controls.advanceClock(ofSeconds(10));
    assertThat(controls.describeGroup("billing").members()).hasSize(1);
    controls.advanceClock(ofSeconds(35));

    assertThat(lab.admin().listGroups().all().get())
        .allMatch(group -> group.groupState().orElseThrow().toString().equals("Empty"));
  }

  @Test
  void aMemberWhoseHeartbeatsAreRefusedIsSilent() throws Exception {
    lab.createTopic("orders", 1);
    lab.member("billing", "classic", "orders", "client.id=cut-off", "heartbeat.interval.ms=40000");
    lab.member("audit", "classic", "orders", "heartbeat.interval.ms=40000");
    controls.inject(Fault.disconnect().api("Heartbeat").clientId("cut-off"));

    controls.advanceClock(ofSeconds(46));

    assertThat(controls.await().stable("billing", 0, Duration.ZERO).members()).isEmpty();
    assertThat(controls.describeGroup("audit").members()).hasSize(1);
  }

  @Test
  void offsetsExpireCountingFromTheMomentTheLastSessionEnded() throws Exception {
    lab.createTopic("orders", 1);
    var consumer = lab.member("billing", "classic", "orders", "group.instance.id=one");
    consumer.commitSync(Map.of(ORDERS, new OffsetAndMetadata(3)));
    consumer.close();

    controls.advanceClock(ofDays(7).minusMinutes(2));
    assertThat(lab.offsets("billing")).containsKey(ORDERS);
    controls.advanceClock(Duration.ofMinutes(3));

    assertThat(lab.offsets("billing")).isEmpty();
    assertThat(lab.admin().listGroups().all().get()).isEmpty();
  }

  @Test
  void aTransactionIsAbortedAtItsTimeoutAndItsIdForgottenLater() throws Exception {
    lab.createTopic("orders", 1, "retention.ms=-1");
    var open = lab.producer("transactional.id=tx", "transaction.timeout.ms=600000");
    open.initTransactions();
    open.beginTransaction();
    Lab.send(open, "orders", "open");
    Lab.send(lab.producer(), "orders", "behind it");

    controls.advanceClock(Duration.ofMinutes(7));
    assertThat(lab.values("orders")).isEmpty();
    controls.advanceClock(Duration.ofMinutes(3));

    assertThat(lab.values("orders")).containsExactly("behind it");
    assertThatThrownBy(open::commitTransaction).isInstanceOf(KafkaException.class);
    controls.advanceClock(ofDays(8));
    assertThatThrownBy(lab.admin().describeTransactions(List.of("tx")).all()::get)
        .hasCauseInstanceOf(TransactionalIdNotFoundException.class);
    assertThat(
            lab.admin()
                .describeProducers(List.of(ORDERS))
                .all()
                .get()
                .get(ORDERS)
                .activeProducers())
        .isEmpty();
  }

  @Test
  void compactionLeavesTheLatestOfEachKeyAndATombstoneForItsTime() throws Exception {
    lab.createTopic("prices", 1, "cleanup.policy=compact");
    var producer = lab.producer();
    for (String[] pair :
        new String[][] {{"a", "1"}, {"b", "1"}, {"a", "2"}, {"b", null}, {"a", "3"}}) {
      producer.send(new ProducerRecord<>("prices", pair[0], pair[1])).get();
    }

    controls.compact("prices");

    assertThat(controls.read(RecordQuery.of("prices")).records())
        .extracting(StoredRecord::offset, StoredRecord::keyText, StoredRecord::valueText)
        .containsExactly(tuple(3L, "b", null), tuple(4L, "a", "3"));
    controls.advanceClock(Duration.ofHours(23));
    assertThat(lab.values("prices")).hasSize(2);
    controls.advanceClock(Duration.ofHours(2));
    var consumer = lab.consumer();
    consumer.assign(List.of(new TopicPartition("prices", 0)));
    assertThat(Lab.take(consumer, 1)).containsExactly("3");
  }

  @Test
  void theClockCompactsWhatItsLagsAllow() throws Exception {
    lab.createTopic(
        "prices",
        1,
        "cleanup.policy=compact",
        "min.compaction.lag.ms=7200000",
        "segment.ms=600000");
    controls.advanceClock(ofDays(10));
    var producer = lab.producer();
    producer.send(new ProducerRecord<>("prices", "a", "1")).get();
    producer.send(new ProducerRecord<>("prices", "a", "2")).get();

    controls.advanceClock(Duration.ofHours(1));
    assertThat(lab.values("prices")).containsExactly("1", "2");
    controls.advanceClock(Duration.ofHours(2));
    assertThat(lab.values("prices")).containsExactly("2");
  }

  @Test
  void compactionSaysWhatIsInItsWay() throws Exception {
    lab.createTopic("orders", 1);
    lab.createTopic("prices", 1, "cleanup.policy=compact");
    lab.producer().send(new ProducerRecord<>("prices", "a", "1")).get();
    var open = lab.transaction("tx");
    open.send(new ProducerRecord<>("prices", "a", "2")).get();

    assertThatThrownBy(() -> controls.compact("orders")).hasMessageContaining("is not compacted");
    assertThatThrownBy(() -> controls.compact("nope")).hasMessage("There is no topic 'nope'.");
    assertThatThrownBy(() -> controls.compact("prices"))
        .hasMessageContaining("transactional id 'tx' holds prices-0 back from offset 1");

    open.commitTransaction();
    controls.await().records(RecordQuery.of("prices"), 2, PATIENCE);
    controls.compact("prices");
    assertThat(lab.values("prices")).containsExactly("2");
  }

  @Test
  void theClockOnlyGoesForward() {
    assertThatThrownBy(() -> controls.advanceClock(ofSeconds(-1)))
        .hasMessageContaining("only forward");
    assertThatThrownBy(() -> controls.advanceClock(ofSeconds(Long.MAX_VALUE)))
        .hasMessageContaining("1,000 years");
  }
}
