package dev.freshet.compat.metrics;

import static dev.freshet.compat.harness.AdminCalls.setConfig;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Topology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Share and streams groups in the metrics, the console and the controls. */
@FreshetOnly
class GroupKindsTest {
  @AutoClose private final Site site = new Site();

  @AutoClose
  private final BrokerProcess broker =
      site.on(BrokerProcess.create()).set("freshet.controls", true).start();

  private void produce(Topic topic, int records) throws Exception {
    try (var producer = broker.producer()) {
      for (int i = 0; i < records; i++) {
        producer.send(new ProducerRecord<>(topic.name(), 0, null, "job")).get();
      }
    }
  }

  private KafkaShareConsumer<String, String> worker(Topic topic) {
    var config =
        broker.clientConfig(
            Map.of("group.id", "workers", "share.acknowledgement.mode", "explicit"));
    var worker =
        new KafkaShareConsumer<>(config, new StringDeserializer(), new StringDeserializer());
    worker.subscribe(List.of(topic.name()));
    return worker;
  }

  private String control(String method, String path) {
    var answer = site.call(method, "/controls/" + path, "");
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return answer.body();
  }

  private void advanceAnHour() {
    assertThat(site.call("POST", "/controls/clock/advance", "{\"ms\":3600000}").statusCode())
        .isEqualTo(200);
  }

  @Test
  void aShareGroupLagsByWhatItIsNotDoneWith() throws Exception {
    Topic topic = broker.createTopic("jobs", 1, Map.of());
    try (var admin = broker.admin()) {
      var workers = new ConfigResource(ConfigResource.Type.GROUP, "workers");
      setConfig(admin, workers, "share.auto.offset.reset", "earliest");
    }
    produce(topic, 5);
    try (var worker = worker(topic)) {
      List<ConsumerRecord<String, String>> held = new ArrayList<>();
      Eventually.holds(
          () -> {
            worker.poll(Duration.ofMillis(100)).forEach(held::add);
            assertThat(held).isNotEmpty();
          });
      assertThat(held).hasSize(5);
      held.forEach(
          each ->
              worker.acknowledge(
                  each, each.offset() == 1 ? AcknowledgeType.RENEW : AcknowledgeType.ACCEPT));
      assertThat(worker.commitSync().values()).containsOnly(Optional.empty());

      Eventually.holds(
          () ->
              assertThat(site.scrape())
                  .containsEntry(
                      "consumer_lag_offsets{group='workers',partition='0',topic='jobs'}", 1.0)
                  .containsEntry("share_acknowledged_records_total{type='accept'}", 4.0)
                  .containsEntry("share_held_records", 1.0));
      assertThat(control("GET", "groups/workers/lag"))
          .contains("\"committedOffset\":1", "\"lag\":1");

      try (var second = worker(topic)) {
        Eventually.holds(
            () -> {
              second.poll(Duration.ZERO).forEach(second::acknowledge);
              assertThat(site.get("/api/group?id=workers").body())
                  .contains("\"protocol\":\"share\"", "\"members\":[0,1]", "\"idle\":0");
            });
        advanceAnHour();
        assertThat(control("GET", "groups/workers")).containsPattern("(?s)clientId.*clientId");
        worker.close(); // It may have fetched the record again in the background.
        Eventually.holds(
            () -> {
              second.poll(Duration.ofMillis(100)).forEach(second::acknowledge);
              assertThat(site.get("/controls/groups/workers/await-no-lag?timeoutMs=1").statusCode())
                  .isEqualTo(200);
            });
        assertThat(site.scrape()).containsEntry("share_expired_locks_total", 1.0);
        assertThat(control("POST", "groups/workers/expire-members")).contains("\"expired\":1");
      }
    }
  }

  @Test
  void aStreamsGroupShowsTheInputsOfItsTasks() throws Exception {
    Topic topic = broker.createTopic("clicks", 2, Map.of());
    produce(topic, 5);
    try (var admin = broker.admin()) {
      admin
          .alterStreamsGroupOffsets("counter", Map.of(topic.partition(0), new OffsetAndMetadata(3)))
          .all()
          .get();
    }
    var reading = new Subtopology().setSubtopologyId("0").setSourceTopics(List.of("clicks"));
    var join =
        new StreamsGroupHeartbeatRequestData()
            .setGroupId("counter")
            .setMemberId("thread")
            .setProcessId("process")
            .setRebalanceTimeoutMs(60_000)
            .setTopology(new Topology().setSubtopologies(List.of(reading)))
            .setActiveTasks(List.of())
            .setStandbyTasks(List.of())
            .setWarmupTasks(List.of());
    try (var thread = broker.connect()) {
      assertThat(thread.<StreamsGroupHeartbeatResponseData>call(join, 1).activeTasks())
          .isNotEmpty();

      String stable = control("GET", "groups/counter/await-stable?members=1");
      assertThat(stable).contains("\"protocol\":\"streams\"", "\"assignment\":{\"clicks\":[0,1]}");
      advanceAnHour();
      assertThat(control("GET", "groups/counter")).isEqualTo(stable);
      Eventually.holds(
          () -> {
            assertThat(site.get("/api/group?id=counter").body())
                .contains("\"protocol\":\"streams\"", "\"committedOffset\":3", "\"members\":[0]");
            assertThat(site.scrape())
                .containsEntry(
                    "consumer_lag_offsets{group='counter',partition='0',topic='clicks'}", 2.0);
          });

      control("POST", "groups/counter/expire-members");
      assertThat(control("GET", "groups/counter")).contains("\"members\":[]");
    }
  }
}
