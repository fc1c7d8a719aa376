package dev.freshet.server.controls;

import static dev.freshet.server.controls.Lab.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ResetTest {
  @RegisterExtension static final Lab lab = new Lab();

  private final Controls controls = lab.controls();

  @Test
  void everythingIsGone() throws Exception {
    Admin admin = lab.admin();
    lab.createTopic("orders", 2, "retention.ms=-1");
    controls.advanceClock(Duration.ofDays(30));
    lab.commit("billing", "orders", 1);
    Lab.send(lab.transaction("tx"), "orders", "open");
    var settings =
        Map.of(
            new ConfigResource(ConfigResource.Type.BROKER, ""), "log.retention.ms",
            new ConfigResource(ConfigResource.Type.BROKER, "1"), "message.max.bytes",
            new ConfigResource(ConfigResource.Type.CLIENT_METRICS, "all"), "interval.ms",
            new ConfigResource(ConfigResource.Type.GROUP, "billing"),
                "consumer.session.timeout.ms");
    for (var each : settings.entrySet()) {
      var set =
          new AlterConfigOp(new ConfigEntry(each.getValue(), "50000"), AlterConfigOp.OpType.SET);
      admin.incrementalAlterConfigs(Map.of(each.getKey(), List.of(set))).all().get();
    }
    var client = new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, "app"));
    var slow = new ClientQuotaAlteration.Op("producer_byte_rate", 1.0);
    admin.alterClientQuotas(List.of(new ClientQuotaAlteration(client, List.of(slow)))).all().get();
    controls.inject(Fault.disconnect());

    controls.reset();

    assertThat(controls.faults()).isEmpty();
    assertThat(controls.now()).isBeforeOrEqualTo(Instant.now());
    assertThat(admin.listTopics(new ListTopicsOptions().listInternal(true)).names().get())
        .isEmpty();
    assertThat(admin.listGroups().all().get()).isEmpty();
    assertThat(admin.describeClientQuotas(ClientQuotaFilter.all()).entities().get()).isEmpty();
    assertThat(admin.listTransactions().all().get()).isEmpty();
    assertThat(admin.describeConfigs(settings.keySet()).all().get().values())
        .flatExtracting(config -> config.entries())
        .noneMatch(entry -> "50000".equals(entry.value()));
    lab.createTopic("orders", 1);
    assertThat(controls.read(RecordQuery.of("orders").includingUncommitted()).records()).isEmpty();
    assertThat(lab.offsets("billing")).isEmpty();
  }

  @Test
  void idsAreNotGivenOutAgain() throws Exception {
    Set<Object> ids = new HashSet<>();
    var partition = new TopicPartition("orders", 0);
    for (int round = 0; round < 3; round++) {
      lab.createTopic("orders", 1);
      Lab.send(lab.producer(), "orders", "a");
      ids.add(
          lab.admin()
              .describeTopics(List.of("orders"))
              .allTopicNames()
              .get()
              .get("orders")
              .topicId());
      ids.add(
          lab.admin()
              .describeProducers(List.of(partition))
              .all()
              .get()
              .get(partition)
              .activeProducers()
              .get(0)
              .producerId());
      controls.reset();
    }
    assertThat(ids).hasSize(6);
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void connectedClientsGoOnWithTheNewTopic(String protocol) throws Exception {
    lab.createTopic("orders", 1);
    var producer = lab.producer();
    var consumer = lab.member("billing", protocol, "orders");
    Lab.send(producer, "orders", "a", "b", "c");
    Lab.take(consumer, 3);
    consumer.commitSync();

    controls.reset();
    lab.createTopic("orders", 1);
    Lab.pollUntil(consumer, () -> !lab.admin().listGroups().all().get().isEmpty());
    Lab.send(producer, "orders", "new");

    assertThat(lab.values("orders")).containsExactly("new");
    assertThat(Lab.take(consumer, 1)).containsExactly("new");
  }

  @Test
  void aTransactionFromBeforeCannotReachTheNewTopic() throws Exception {
    lab.createTopic("orders", 1);
    var open = lab.transaction("tx");
    Lab.send(open, "orders", "before");

    controls.reset();
    lab.createTopic("orders", 1);

    assertThatThrownBy(open::commitTransaction).isInstanceOf(KafkaException.class);
    var next = lab.transaction("tx");
    Lab.send(next, "orders", "after");
    next.commitTransaction();
    assertThat(controls.await().records(RecordQuery.of("orders"), 1, PATIENCE).records())
        .extracting(StoredRecord::offset, StoredRecord::valueText)
        .containsExactly(tuple(0L, "after"));
  }

  @Test
  void aRequestThatWasHeldUpIsNotCarriedOut() throws Exception {
    ActiveFault delay = controls.inject(Fault.delay(Duration.ofHours(1)).api("Produce"));
    var sent =
        lab.producer("enable.idempotence=false", "retries=0")
            .send(new ProducerRecord<>("orders", "late"));
    controls.await().hits(delay, 1, PATIENCE);

    controls.reset();

    assertThatThrownBy(sent::get).hasCauseInstanceOf(NetworkException.class);
  }

  @Test
  void resetsUnderLoadLeaveEachLifeOfATopicInOrder() throws Exception {
    var producer = lab.producer();
    var stop = new AtomicBoolean();
    var load =
        CompletableFuture.runAsync(
            () -> {
              for (int number = 0; !stop.get(); number++) {
                var unused =
                    producer.send(
                        new ProducerRecord<>("orders", 0, null, Integer.toString(number)));
                if (number % 20 == 0) {
                  producer.flush();
                }
              }
            });
    try {
      for (int round = 0; round < 10; round++) {
        List<StoredRecord> life =
            controls.await().records(RecordQuery.of("orders"), 50, PATIENCE).records();
        assertThat(life.get(0).offset()).isZero();
        assertThat(life.stream().map(record -> Integer.valueOf(record.valueText())).toList())
            .isSorted()
            .doesNotHaveDuplicates();
        controls.reset();
      }
    } finally {
      stop.set(true);
    }
    assertThat(load).succeedsWithin(PATIENCE);
  }
}
