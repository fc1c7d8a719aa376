package dev.freshet.compat.cluster;

import static dev.freshet.compat.harness.AdminCalls.committedOffset;
import static dev.freshet.compat.harness.AdminCalls.topicConfig;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The procedures of docs/cluster.md: a single node grows into three, and one is then replaced. */
@FreshetOnly
@Tag("heavy")
class GrowthTest {
  private static final String VOTERS = "controller.quorum.voters";
  private static final List<String> VALUES = List.of("one", "two", "three");

  @RegisterExtension @AutoClose final ClusterProcess cluster = ClusterProcess.create(3);

  @Test
  void recordsOffsetsAndConfigsOutliveTheNodeThatTheyBeganOn() throws Exception {
    BrokerProcess first = cluster.node(1);
    String alone = "1@" + first.controllerAddress();
    String all =
        alone
            + ",2@"
            + cluster.node(2).controllerAddress()
            + ",3@"
            + cluster.node(3).controllerAddress();
    Topic topic = fill(first.set(VOTERS, alone).start());
    String clusterId = cluster.metadata(first).clusterId();

    cluster.node(2).launch();
    cluster.node(3).launch();
    assertThat(first.stop()).isZero();
    first.set(VOTERS, all);
    cluster.start();
    replicate(topic);

    assertThat(first.stop()).isZero();
    assertThat(cluster.metadata(cluster.node(2)).clusterId()).isEqualTo(clusterId);
    assertWhole(topic);
    assertThat(check(first).lines())
        .anyMatch(line -> line.contains("in a cluster"))
        .contains("No damage found.");
    assertThat(first.set(VOTERS, alone).launch().awaitExit()).isEqualTo(1);
    assertThat(first.log()).contains("belongs to a cluster");

    first.set(VOTERS, all).wipe();
    cluster.start().awaitInSync();
    cluster.await(() -> assertThat(first.log()).contains("votes now"));
    cluster.node(2).kill();
    assertWhole(topic);
    cluster.createTopic(1, 2, Map.of());
  }

  private static Topic fill(BrokerProcess single) throws Exception {
    Topic topic = single.createTopic(1, Map.of("retention.ms", "123456789"));
    try (var producer = single.producer(Map.of("transactional.id", "writer"));
        var admin = single.admin()) {
      producer.initTransactions();
      producer.beginTransaction();
      for (String value : VALUES) {
        producer.send(new ProducerRecord<>(topic.name(), value)).get();
      }
      producer.commitTransaction();
      admin
          .alterConsumerGroupOffsets(
              "readers", Map.of(topic.partition(0), new OffsetAndMetadata(2)))
          .all()
          .get();
    }
    return topic;
  }

  private void replicate(Topic topic) throws Exception {
    try (var admin = cluster.admin()) {
      var everywhere = Optional.of(new NewPartitionReassignment(List.of(1, 2, 3)));
      admin.alterPartitionReassignments(Map.of(topic.partition(0), everywhere)).all().get();
      cluster.await(
          () -> {
            assertThat(admin.describeMetadataQuorum().quorumInfo().get().voters()).hasSize(3);
            for (var each : cluster.metadata(cluster.node(1)).topics()) {
              assertThat(each.partitions()).allMatch(partition -> partition.isrNodes().size() == 3);
            }
          });
    }
  }

  private void assertWhole(Topic topic) throws Exception {
    try (var consumer = cluster.consumer(Map.of("isolation.level", "read_committed"));
        var admin = cluster.admin()) {
      var partition = Set.of(topic.partition(0));
      consumer.assign(partition);
      consumer.seekToBeginning(partition);
      List<String> read = new ArrayList<>();
      cluster.await(
          () -> {
            consumer.poll(Duration.ofMillis(100)).forEach(record -> read.add(record.value()));
            assertThat(read).isEqualTo(VALUES);
          });
      assertThat(committedOffset(admin, "readers", topic.partition(0))).isEqualTo(2);
      assertThat(topicConfig(admin, topic.name(), "retention.ms")).isEqualTo("123456789");
    }
  }

  private static Finished check(BrokerProcess stopped) {
    return Finished.freshet("check", "--override", "log.dirs=" + stopped.dataDir());
  }
}
