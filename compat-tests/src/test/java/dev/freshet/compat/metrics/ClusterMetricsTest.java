package dev.freshet.compat.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.ClusterProcess.Role;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("heavy")
@FreshetOnly
class ClusterMetricsTest {
  @AutoClose private final Site controller = new Site();
  @AutoClose private final Site first = new Site();
  @AutoClose private final Site second = new Site();

  @Test
  void lagSpansBrokersAndTheLossOfOneShows() throws Exception {
    try (var cluster = start(Role.CONTROLLER, Role.BROKER, Role.BROKER);
        var admin = cluster.admin()) {
      Topic topic =
          cluster.createTopic(new NewTopic("apart", Map.of(0, List.of(2), 1, List.of(3))));
      cluster.createTopic(
          new NewTopic("copied", Map.of(0, List.of(2, 3)))
              .configs(Map.of("min.insync.replicas", "2")));
      try (var producer = cluster.producer(Map.of())) {
        for (int index = 0; index < 9; index++) {
          producer.send(new ProducerRecord<>("apart", index % 2, "key", "value")).get();
        }
      }
      var one = new OffsetAndMetadata(1);
      admin
          .alterConsumerGroupOffsets("g", Map.of(topic.partition(0), one, topic.partition(1), one))
          .all()
          .get();

      cluster.await(
          () ->
              assertThat(List.of(first.scrape(), second.scrape()))
                  .satisfiesOnlyOnce(
                      values ->
                          assertThat(values)
                              .containsEntry(
                                  "consumer_lag_offsets{group='g',partition='0',topic='apart'}",
                                  4.0)
                              .containsEntry(
                                  "consumer_lag_offsets{group='g',partition='1',topic='apart'}",
                                  3.0))
                  .allSatisfy(
                      values ->
                          assertThat(values)
                              .containsEntry("partitions_under_replicated", 0.0)
                              .containsEntry("scrape_incomplete", 0.0)));

      cluster.node(3).kill();

      cluster.await(
          () -> {
            assertThat(controller.scrape())
                .containsEntry("partitions_offline", 1.0)
                .containsEntry("brokers{state='fenced'}", 1.0);
            Map<String, Double> values = first.scrape();
            assertThat(values.get("partitions_under_replicated")).isPositive();
            assertThat(values.get("partitions_under_min_isr")).isPositive();
          });
    }
  }

  @Test
  void noRoleIsReadyWithoutAQuorum() {
    try (var cluster = start(Role.CONTROLLER, Role.BROKER, Role.COMBINED)) {
      awaitHealth(cluster, 200, controller, first, second);

      cluster.node(3).pause();
      awaitHealth(cluster, 503, controller, first);
      assertThat(first.scrape()).containsEntry("ready", 0.0);

      cluster.node(3).resume();
      awaitHealth(cluster, 200, controller, first, second);
    }
  }

  private ClusterProcess start(Role... roles) {
    var cluster =
        ClusterProcess.create(BrokerKind.FRESHET, List.of(roles))
            .set("offsets.topic.replication.factor", 2);
    controller.on(cluster.node(1));
    first.on(cluster.node(2));
    second.on(cluster.node(3));
    return cluster.start();
  }

  private static void awaitHealth(ClusterProcess cluster, int status, Site... sites) {
    cluster.await(
        () ->
            assertThat(Stream.of(sites).map(site -> site.get("/health").statusCode()))
                .containsOnly(status));
  }
}
