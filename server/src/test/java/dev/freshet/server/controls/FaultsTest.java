package dev.freshet.server.controls;

import static dev.freshet.server.controls.Lab.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class FaultsTest {
  @RegisterExtension static final Lab lab = new Lab();

  private static final TopicPartition FIRST = new TopicPartition("orders", 0);
  private static final TopicPartition SECOND = new TopicPartition("orders", 1);

  private final Controls controls = lab.controls();

  @BeforeEach
  void createTopics() throws Exception {
    lab.createTopic("orders", 2);
    lab.createTopic("other", 1);
  }

  @Test
  void aProducerRetriesThroughAnErrorThatIsUsedUp() throws Exception {
    ActiveFault fault = controls.inject(Fault.error("NOT_ENOUGH_REPLICAS").api("Produce").times(3));

    Lab.send(lab.producer(), "orders", "a");

    assertThat(fault.hits()).isEqualTo(3);
    assertThat(fault.isArmed()).isFalse();
    assertThat(lab.values("orders")).containsExactly("a");
  }

  @Test
  void anErrorOnOnePartitionSparesTheRestOfItsRequest() throws Exception {
    var producer = lab.producer("linger.ms=60000");
    producer.partitionsFor("orders");
    producer.partitionsFor("other");
    ActiveFault onFirst =
        controls.inject(Fault.error("POLICY_VIOLATION").topic("orders").partition(0));
    ActiveFault requests = controls.inject(Fault.delay(Duration.ZERO).api("Produce"));

    var hit = producer.send(new ProducerRecord<>("orders", 0, null, "hit"));
    var sameTopic = producer.send(new ProducerRecord<>("orders", 1, null, "spared"));
    var otherTopic = producer.send(new ProducerRecord<>("other", 0, null, "spared too"));
    producer.flush();

    assertThatThrownBy(hit::get).hasCauseInstanceOf(PolicyViolationException.class);
    assertThat(sameTopic.get().offset()).isZero();
    assertThat(otherTopic.get().offset()).isZero();
    assertThat(List.of(onFirst.hits(), requests.hits())).containsExactly(1L, 1L);
    assertThat(lab.values("orders")).containsExactly("spared");
  }

  @Test
  void aFaultHitsOnlyItsClientAndOnlyUntilItIsRemoved() throws Exception {
    var victim = lab.producer("client.id=victim", "enable.idempotence=false");
    try (ActiveFault fault = controls.inject(Fault.error("44").api("produce").clientId("victim"))) {
      Lab.send(lab.producer(), "orders", "bystander");
      assertThatThrownBy(() -> Lab.send(victim, "orders", "refused"))
          .hasCauseInstanceOf(PolicyViolationException.class);
      assertThat(fault.hits()).isEqualTo(1);
    }
    Lab.send(victim, "orders", "later");

    assertThat(lab.values("orders")).containsExactly("bystander", "later");
    assertThat(controls.faults()).isEmpty();
  }

  @Test
  void aLostAnswerDuplicatesARecordUnlessTheProducerIsIdempotent() throws Exception {
    controls.inject(Fault.loseAnswer().api("Produce").topic("orders").times(1));
    controls.inject(Fault.loseAnswer().api("Produce").topic("other").times(1));

    Lab.send(lab.producer("enable.idempotence=false"), "orders", "a");
    Lab.send(lab.producer(), "other", "a");

    assertThat(lab.values("orders")).containsExactly("a", "a");
    assertThat(lab.values("other")).containsExactly("a");
    assertThat(controls.faults()).extracting(ActiveFault::hits).containsExactly(1L, 1L);
  }

  @Test
  void aDroppedConnectionWritesNothing() {
    controls.inject(Fault.disconnect().api("Produce"));
    var producer = lab.producer("enable.idempotence=false", "retries=0");

    assertThatThrownBy(() -> Lab.send(producer, "orders", "a"))
        .hasCauseInstanceOf(NetworkException.class);
    assertThat(lab.values("orders")).isEmpty();
  }

  @Test
  void anErrorForAProducerThatExpectsNoAnswerClosesItsConnection() throws Exception {
    ActiveFault fault =
        controls.inject(Fault.error("NOT_LEADER_OR_FOLLOWER").api("Produce").times(1));
    var producer = lab.producer("acks=0");

    Lab.send(producer, "orders", "lost");
    controls.await().hits(fault, 1, PATIENCE);

    Lab.eventually(
        () ->
            producer.metrics().entrySet().stream()
                .anyMatch(
                    metric ->
                        metric.getKey().name().equals("connection-close-total")
                            && (double) metric.getValue().metricValue() > 0));
    assertThat(lab.values("orders")).isEmpty();
  }

  @Test
  void aDelayHoldsTheWriteBackUntilItIsRemoved() throws Exception {
    ActiveFault fault = controls.inject(Fault.delay(Duration.ofHours(1)).api("Produce"));
    var sent = lab.producer().send(new ProducerRecord<>("orders", 0, null, "late"));
    controls.await().hits(fault, 1, PATIENCE);
    assertThat(lab.values("orders")).isEmpty();

    fault.remove();

    assertThat(sent.get().offset()).isZero();
  }

  @Test
  void aDelayEndsByItself() throws Exception {
    var producer = lab.producer();
    Lab.send(producer, "orders", "quick");
    controls.inject(Fault.delay(Duration.ofMillis(200)).api("Produce"));

    long start = System.nanoTime();
    Lab.send(producer, "orders", "slow");

    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofMillis(200));
  }

  @Test
  void aFetchThatIsWaitingInASessionBringsNothingFromAPartitionThatFailedSince() throws Exception {
    var producer = lab.producer();
    var consumer = lab.consumer("fetch.max.wait.ms=500");
    consumer.assign(List.of(FIRST, SECOND));
    Lab.send(producer, "orders", "before");
    assertThat(Lab.take(consumer, 1)).containsExactly("before"); // That has sent the next Fetch.

    ActiveFault fault =
        controls.inject(
            Fault.error("KAFKA_STORAGE_ERROR").api("Fetch").topic("orders").partition(0));
    String large = "x".repeat(100_000); // It would be sent from its file.
    Lab.send(producer, "orders", large);
    producer.send(new ProducerRecord<>("orders", 1, null, "spared")).get();

    assertThat(Lab.take(consumer, 1)).containsExactly("spared");
    Lab.pollUntil(consumer, () -> fault.hits() >= 3);
    fault.remove();
    assertThat(Lab.take(consumer, 1)).containsExactly(large);
  }

  @Test
  void aConsumerSeesTheErrorOfItsFetchAndOfItsCommit() throws Exception {
    var consumer = lab.member("billing", "classic", "orders");
    controls.inject(Fault.error("GROUP_AUTHORIZATION_FAILED").api("OffsetCommit").partition(1));
    var offsets = Map.of(FIRST, new OffsetAndMetadata(5), SECOND, new OffsetAndMetadata(6));

    assertThatThrownBy(() -> consumer.commitSync(offsets))
        .isInstanceOf(GroupAuthorizationException.class);
    assertThat(lab.offsets("billing")).containsOnlyKeys(FIRST);

    controls.inject(Fault.error("TOPIC_AUTHORIZATION_FAILED").api("Fetch"));
    assertThatThrownBy(() -> Lab.take(consumer, 1)).isInstanceOf(TopicAuthorizationException.class);
  }

  @Test
  void aTransactionsCommitOfOnePartitionIsRetried() throws Exception {
    var group = lab.consumer("group.id=billing").groupMetadata();
    var producer = lab.transaction("tx");
    ActiveFault fault =
        controls.inject(
            Fault.error("COORDINATOR_LOAD_IN_PROGRESS")
                .api("TxnOffsetCommit")
                .topic("orders")
                .partition(1)
                .times(2));

    producer.sendOffsetsToTransaction(
        Map.of(FIRST, new OffsetAndMetadata(5), SECOND, new OffsetAndMetadata(6)), group);
    producer.commitTransaction();

    assertThat(fault.hits()).isEqualTo(2);
    Lab.eventually(() -> lab.offsets("billing").size() == 2);
  }

  @Test
  void adminRequestsFailByPartition() throws Exception {
    Admin admin = lab.admin();
    controls.inject(Fault.error("POLICY_VIOLATION").api("ListOffsets").partition(1));
    controls.inject(Fault.error("POLICY_VIOLATION").api("DeleteRecords").partition(1));

    var ends = admin.listOffsets(Map.of(FIRST, OffsetSpec.latest(), SECOND, OffsetSpec.latest()));
    var deleted =
        admin
            .deleteRecords(
                Map.of(
                    FIRST,
                    RecordsToDelete.beforeOffset(0),
                    SECOND,
                    RecordsToDelete.beforeOffset(0)))
            .lowWatermarks();

    assertOnlyTheSecondFails(ends.partitionResult(FIRST), ends.partitionResult(SECOND));
    assertOnlyTheSecondFails(deleted.get(FIRST), deleted.get(SECOND));
  }

  @Test
  void adminRequestsFailByTopic() throws Exception {
    Admin admin = lab.admin();
    controls.inject(Fault.error("POLICY_VIOLATION").api("CreateTopics").topic("bad"));
    controls.inject(Fault.error("POLICY_VIOLATION").api("CreatePartitions").topic("other"));
    controls.inject(Fault.error("POLICY_VIOLATION").api("DeleteTopics").topic("other"));

    var created =
        admin
            .createTopics(
                List.of(new NewTopic("good", 1, (short) 1), new NewTopic("bad", 1, (short) 1)))
            .values();
    assertOnlyTheSecondFails(created.get("good"), created.get("bad"));
    var grown =
        admin
            .createPartitions(
                Map.of("good", NewPartitions.increaseTo(3), "other", NewPartitions.increaseTo(3)))
            .values();
    assertOnlyTheSecondFails(grown.get("good"), grown.get("other"));
    var deleted = admin.deleteTopics(List.of("good", "other")).topicNameValues();
    assertOnlyTheSecondFails(deleted.get("good"), deleted.get("other"));

    assertThat(admin.listTopics().names().get()).containsExactlyInAnyOrder("orders", "other");
  }

  @Test
  void metadataFailsByTopic() {
    controls.inject(Fault.error("INVALID_TOPIC_EXCEPTION").api("Metadata").topic("other"));
    var consumer = lab.consumer();

    assertThat(consumer.partitionsFor("orders")).hasSize(2);
    assertThatThrownBy(() -> consumer.partitionsFor("other"))
        .isInstanceOf(InvalidTopicException.class);
  }

  @Test
  void aFaultThatCouldNeverHitIsRefused() {
    assertThatThrownBy(() -> Fault.error("NONE")).hasMessageContaining("no error 'NONE'");
    assertThatThrownBy(() -> Fault.disconnect().times(0)).hasMessageContaining("at least 1");
    assertThatThrownBy(() -> controls.inject(Fault.disconnect().api("Prodcue")))
        .hasMessageContainingAll("'Prodcue'", "Produce");
    assertThatThrownBy(() -> controls.inject(Fault.disconnect().api("Heartbeat").topic("orders")))
        .hasMessageContaining("cannot pick Heartbeat requests by topic");
    assertThatThrownBy(() -> controls.inject(Fault.disconnect().api("Metadata").partition(0)))
        .hasMessageContaining("name no partitions");
    assertThatThrownBy(() -> controls.inject(Fault.disconnect().node(7)))
        .hasMessage("There is no broker '7'.");
    assertThat(controls.faults()).isEmpty();
  }

  private static void assertOnlyTheSecondFails(KafkaFuture<?> first, KafkaFuture<?> second) {
    assertThat(first).succeedsWithin(PATIENCE);
    assertThatThrownBy(second::get).hasCauseInstanceOf(PolicyViolationException.class);
  }
}
