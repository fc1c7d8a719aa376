package dev.freshet.compat.access;

import static dev.freshet.compat.access.Attempt.errorsIn;
import static org.apache.kafka.common.acl.AclOperation.ALL;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Three brokers that know each other as a user with ClusterAction and nothing else. */
@FreshetOnly
@Tag("heavy")
class ClusterAccessTest {
  private static final String ALICE = "alice";
  private static final String BROKER = "broker";
  private static final String TOPIC = "orders";

  private final ClusterProcess cluster = ClusterProcess.create(3);
  private final List<GuardedBroker> nodes = GuardedBroker.nodesOf(cluster, BROKER, ALICE);

  @AfterEach
  void stop() {
    nodes.forEach(GuardedBroker::close);
    cluster.close();
  }

  @Test
  void aclsAndQuotasHoldOnEveryNodeAndSpareReplication() throws Exception {
    cluster.start();
    GuardedBroker first = nodes.get(0);
    var mayWrite = Right.topic(WRITE, TOPIC).allowedTo(ALICE);
    first.create(
        Right.cluster(CLUSTER_ACTION).allowedTo(BROKER),
        Right.transaction(WRITE, "t").allowedTo(ALICE),
        mayWrite);
    var trickle = new ClientQuotaAlteration.Op("consumer_byte_rate", 1.0);
    first
        .admin()
        .alterClientQuotas(
            List.of(
                new ClientQuotaAlteration(
                    new ClientQuotaEntity(Map.of("user", BROKER)), List.of(trickle))))
        .all()
        .get();
    first
        .admin()
        .createTopics(
            List.of(new NewTopic(TOPIC, 3, (short) 3).configs(Map.of("min.insync.replicas", "3"))))
        .all()
        .get();
    awaitOnEveryNode(Set.of());

    // Each write needs both followers, and the commit needs markers on all three brokers.
    try (var producer =
        first.process.producer(first.clientConfig(ALICE, Map.of("transactional.id", "t")))) {
      producer.initTransactions();
      producer.beginTransaction();
      for (int i = 0; i < 9; i++) {
        producer.send(new ProducerRecord<>(TOPIC, i % 3, null, "x".repeat(10_000))).get();
      }
      producer.commitTransaction();
    }
    first.create(Right.topic(READ, TOPIC).allowedTo(ALICE));
    assertThat(readCommitted(nodes.get(1), 9)).hasSize(9);

    // A node that was down while access was withdrawn refuses from its first answer on.
    GuardedBroker last = nodes.get(2);
    last.process.stop();
    first.create(Right.topicsFrom(ALL, "ord").deniedTo(ALICE));
    last.start();
    assertThat(describeOn(last)).containsExactly(Errors.TOPIC_AUTHORIZATION_FAILED);
    awaitOnEveryNode(Set.of(Errors.TOPIC_AUTHORIZATION_FAILED));
  }

  private List<String> readCommitted(GuardedBroker node, int count) {
    List<String> values = new ArrayList<>();
    try (var consumer =
        node.process.consumer(
            node.clientConfig(ALICE, Map.of("isolation.level", "read_committed")))) {
      consumer.assign(IntStream.range(0, 3).mapToObj(new Topic(TOPIC, null)::partition).toList());
      cluster.await(
          () -> {
            consumer.poll(Duration.ofMillis(50)).forEach(record -> values.add(record.value()));
            assertThat(values).hasSizeGreaterThanOrEqualTo(count);
          });
    }
    return values;
  }

  private void awaitOnEveryNode(Set<Errors> errors) {
    cluster.await(
        () -> assertThat(nodes).allSatisfy(node -> assertThat(describeOn(node)).isEqualTo(errors)));
  }

  private static Set<Errors> describeOn(GuardedBroker node) {
    return errorsIn(node.call(ALICE, Scene.metadata(TOPIC).setAllowAutoTopicCreation(false), 12));
  }
}
