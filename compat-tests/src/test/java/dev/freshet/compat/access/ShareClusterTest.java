package dev.freshet.compat.access;

import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData.DescribeShareGroupOffsetsRequestGroup;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData.DescribeShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A share group on three brokers that know each other as a user with only ClusterAction. */
@FreshetOnly
@Tag("heavy")
class ShareClusterTest {
  private static final String BROKER = "broker";
  private static final String GROUP = "workers";
  private static final String TOPIC = "jobs";
  private static final List<Integer> PARTITIONS = List.of(0, 1, 2, 3, 4, 5);

  private final ClusterProcess cluster =
      ClusterProcess.create(3)
          .set("share.coordinator.state.topic.num.partitions", 6)
          .set("share.coordinator.state.topic.prune.interval.ms", 200);
  private final List<GuardedBroker> nodes = GuardedBroker.nodesOf(cluster, BROKER);

  @AfterEach
  void stop() {
    nodes.forEach(GuardedBroker::close);
    cluster.close();
  }

  @Test
  void whatWasAcceptedStaysAcceptedWhileEachBrokerIsKilledInTurn() throws Exception {
    start();
    for (int round = 0; round < nodes.size(); round++) {
      GuardedBroker victim = nodes.get(round);
      GuardedBroker survivor = nodes.get((round + 1) % nodes.size());
      List<String> sent = produce(survivor, "round " + round);
      awaitOffsets(survivor, round, 1);

      assertThat(accept(survivor, sent.size())).containsExactlyInAnyOrderElementsOf(sent);
      victim.process.kill();

      awaitOffsets(survivor, round + 1, 0);
      victim.start();
      awaitInSync(survivor);
    }
    nodes.get(0).admin().deleteShareGroups(List.of(GROUP)).all().get();
    awaitOffsets(nodes.get(1), -1, -1);
  }

  @Test
  @Differs("share-offsets-unavailable")
  void offsetsThatCannotBeReadAreAnErrorAndNotMissing() throws Exception {
    cluster
        .set("share.coordinator.state.topic.replication.factor", 1)
        .set("share.coordinator.state.topic.num.partitions", 1);
    start();
    String states = "__share_group_state";
    int holder =
        nodes
            .get(0)
            .admin()
            .describeTopics(List.of(states))
            .allTopicNames()
            .get()
            .get(states)
            .partitions()
            .get(0)
            .leader()
            .id();

    cluster.node(holder).kill();

    GuardedBroker survivor =
        nodes.stream().filter(node -> node.process.isAlive()).findFirst().orElseThrow();
    assertThat(Errors.forCode(describe(survivor).errorCode()))
        .isEqualTo(Errors.COORDINATOR_NOT_AVAILABLE);
  }

  private void start() throws Exception {
    cluster.start();
    Admin admin = nodes.get(0).admin();
    nodes.get(0).create(Right.cluster(CLUSTER_ACTION).allowedTo(BROKER));
    admin.createTopics(List.of(new NewTopic(TOPIC, PARTITIONS.size(), (short) 3))).all().get();
    var starts =
        PARTITIONS.stream()
            .collect(Collectors.toMap(index -> new TopicPartition(TOPIC, index), index -> 0L));
    Eventually.holds(
        () ->
            assertThat(admin.alterShareGroupOffsets(GROUP, starts).all())
                .succeedsWithin(Eventually.PATIENCE));
  }

  private static List<String> produce(GuardedBroker node, String prefix) throws Exception {
    List<String> values = PARTITIONS.stream().map(index -> prefix + " in " + index).toList();
    try (var producer = node.process.producer(node.clientConfig(GuardedBroker.ADMIN, Map.of()))) {
      for (int index : PARTITIONS) {
        producer.send(new ProducerRecord<>(TOPIC, index, null, values.get(index))).get();
      }
    }
    return values;
  }

  private static List<String> accept(GuardedBroker node, int count) {
    List<String> values = new ArrayList<>();
    var config = node.clientConfig(GuardedBroker.ADMIN, Map.of("group.id", GROUP));
    try (var consumer =
        new KafkaShareConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(TOPIC));
      Eventually.holds(
          () -> {
            consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
            consumer.commitSync();
            assertThat(values).hasSizeGreaterThanOrEqualTo(count);
          });
    }
    return values;
  }

  private static void awaitOffsets(GuardedBroker node, long startOffset, long lag) {
    Eventually.holds(
        () ->
            assertThat(describe(node).topics())
                .flatMap(topic -> topic.partitions())
                .extracting("startOffset", "lag")
                .hasSameSizeAs(PARTITIONS)
                .containsOnly(tuple(startOffset, lag)));
  }

  private static DescribeShareGroupOffsetsResponseData.DescribeShareGroupOffsetsResponseGroup
      describe(GuardedBroker node) {
    var topic =
        new DescribeShareGroupOffsetsRequestTopic().setTopicName(TOPIC).setPartitions(PARTITIONS);
    var group =
        new DescribeShareGroupOffsetsRequestGroup().setGroupId(GROUP).setTopics(List.of(topic));
    var request = new DescribeShareGroupOffsetsRequestData().setGroups(List.of(group));
    return node.<DescribeShareGroupOffsetsResponseData>call(GuardedBroker.ADMIN, request, 1)
        .groups()
        .get(0);
  }

  private static void awaitInSync(GuardedBroker node) {
    List<String> names = List.of(TOPIC, "__share_group_state", "__consumer_offsets");
    Eventually.holds(
        () ->
            assertThat(node.admin().describeTopics(names).allTopicNames().get().values())
                .flatMap(topic -> topic.partitions())
                .allMatch(partition -> partition.isr().size() == 3));
  }
}
