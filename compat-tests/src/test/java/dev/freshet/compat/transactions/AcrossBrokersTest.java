package dev.freshet.compat.transactions;

import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.NOT_COORDINATOR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.message.ListTransactionsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Transactions whose coordinator, partitions and group are on different brokers, and move. */
@TestMethodOrder(OrderAnnotation.class) // Kills come last, since they gather the leaders.
class AcrossBrokersTest {
  private static final int GROUP = 0;
  private static final int TRANSACTION = 1;
  private static final int PARTITIONS = 6;

  @RegisterExtension @AutoClose
  static final ClusterProcess cluster =
      ClusterProcess.create(3)
          .set("min.insync.replicas", 2)
          .set("offsets.topic.num.partitions", PARTITIONS)
          .set("transaction.state.log.num.partitions", PARTITIONS)
          .set("auto.leader.rebalance.enable", false); // Nothing moves but by a test's doing.

  @BeforeEach
  void startWhatIsDown() {
    cluster.start().awaitInSync();
  }

  @ParameterizedTest
  @EnumSource
  void recordsAndOffsetsOnOtherBrokersFollowTheOutcome(Protocol protocol) {
    try (var producer = start(protocol, 600_000)) {
      Topic topic = topicAwayFrom(coordinatorOf(producer));
      GroupOffsets offsets = groupAwayFrom(coordinatorOf(producer), topic);

      write(producer, protocol, offsets, "aborted", 1);
      producer.abort();
      assertThat(stable(offsets)).isEqualTo(-1);
      write(producer, protocol, offsets, "committed", 2);
      producer.commit();

      assertThat(Committed.values(leaderOf(topic), topic, 1)).containsExactly("committed");
      assertThat(stable(offsets)).isEqualTo(2);
    }
  }

  @Test
  void aWriteOutsideItsTransactionIsRefusedOnTheWordOfAnotherBroker() {
    try (var producer = start(Protocol.OLD, 600_000);
        var fenced = producer.twin()) {
      Topic topic = topicAwayFrom(coordinatorOf(producer));
      producer.start();
      talkTo(leaderOf(topic), producer);
      talkTo(leaderOf(topic), fenced);

      assertThat(producer.produce(11, topic, "not added")).isEqualTo(Errors.TRANSACTION_ABORTABLE);
      assertThat(fenced.produce(12, topic, "fenced")).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
    }
  }

  @Test
  void onlyTheCoordinatorListsAndDescribes() {
    try (var producer = start(Protocol.V2, 600_000)) {
      BrokerProcess coordinator = coordinatorOf(producer);
      GroupOffsets offsets = groupAwayFrom(coordinator, topicAwayFrom(coordinator));
      try (var client = find(GROUP, offsets.group()).connect()) {
        offsets.commit(client, 1);
      }

      for (BrokerProcess node : cluster.nodes()) {
        talkTo(node, producer);
        cluster.await(
            () -> {
              ListGroupsResponseData groups = producer.client.call(new ListGroupsRequestData(), 5);
              ListTransactionsResponseData transactions =
                  producer.client.call(new ListTransactionsRequestData(), 1);
              assertThat(List.of(groups.errorCode(), transactions.errorCode()))
                  .containsOnly(NONE.code());
              assertThat(
                      groups.groups().stream().anyMatch(g -> g.groupId().equals(offsets.group())))
                  .isEqualTo(node == find(GROUP, offsets.group()));
              boolean coordinates = node == coordinatorOf(producer);
              assertThat(
                      transactions.transactionStates().stream()
                          .anyMatch(listed -> listed.transactionalId().equals(producer.id)))
                  .isEqualTo(coordinates);
              assertThat(Errors.forCode(producer.describe().errorCode()))
                  .isEqualTo(coordinates ? NONE : NOT_COORDINATOR);
            });
      }
    }
  }

  @Test
  @Order(Integer.MAX_VALUE - 1)
  void anOpenTransactionOutlivesItsCoordinator() {
    try (var producer = start(Protocol.V2, 600_000)) {
      BrokerProcess first = coordinatorOf(producer);
      Topic topic = topicAwayFrom(first);
      GroupOffsets offsets = groupAwayFrom(first, topic);
      write(producer, Protocol.V2, offsets, "kept", 7);

      first.kill();
      talkTo(coordinatorOf(producer), producer);
      producer.commit();

      assertThat(Committed.values(leaderOf(topic), topic, 1)).containsExactly("kept");
      assertThat(stable(offsets)).isEqualTo(7);
    }
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aNewCoordinatorTimesOutATransactionThatNobodyAsksAbout() {
    try (var producer = start(Protocol.V2, 3000)) {
      BrokerProcess first = coordinatorOf(producer);
      Topic topic = topicAwayFrom(first);
      talkTo(leaderOf(topic), producer);
      producer.send(topic, "abandoned");

      first.kill();

      assertThat(Committed.values(leaderOf(topic), topic, 1)).isEmpty();
    }
  }

  @Test
  void anOperatorCanAbortAtThePartitionsLeader() throws Exception {
    try (var producer = start(Protocol.V2, 600_000);
        var admin = cluster.admin()) {
      Topic topic = topicAwayFrom(coordinatorOf(producer));
      talkTo(leaderOf(topic), producer);
      producer.send(topic, "hanging");

      var order =
          new AbortTransactionSpec(topic.partition(0), producer.producerId, producer.epoch, 0);
      admin.abortTransaction(order).all().get();

      assertThat(Committed.values(leaderOf(topic), topic, 1)).isEmpty();
    }
  }

  @Test
  void theOffsetsOfADeletedTopicGetATombstoneOnABrokerThatHasNoReplicaOfIt() throws Exception {
    String group = Names.unique("group");
    BrokerProcess coordinator = find(GROUP, group);
    var elsewhere = Map.of(0, List.of(coordinator.nodeId() % 3 + 1));
    Topic topic = cluster.createTopic(new NewTopic(Names.unique("topic"), elsewhere));
    try (var client = coordinator.connect();
        var admin = cluster.admin();
        var reader = cluster.consumer(Map.of())) {
      new GroupOffsets(group, topic).commit(client, 1);

      admin.deleteTopics(List.of(topic.name())).all().get();

      var home = new TopicPartition("__consumer_offsets", Utils.abs(group.hashCode()) % PARTITIONS);
      reader.assign(List.of(home));
      List<String> deletedKeys = new ArrayList<>();
      cluster.await(
          () -> {
            for (var record : reader.poll(Duration.ofMillis(50))) {
              if (record.value() == null) {
                deletedKeys.add(record.key());
              }
            }
            assertThat(deletedKeys).anyMatch(key -> key.contains(topic.name()));
          });
    }
  }

  /** A producer that talks to its coordinator. */
  private static RawProducer start(Protocol protocol, int timeoutMs) {
    var producer = new RawProducer(cluster.node(1), protocol);
    producer.timeoutMs = timeoutMs;
    talkTo(coordinatorOf(producer), producer);
    return producer.start();
  }

  private static void write(
      RawProducer producer, Protocol protocol, GroupOffsets offsets, String value, long offset) {
    Topic topic = offsets.topic();
    if (protocol == Protocol.OLD) {
      assertThat(producer.add(3, topic, 0)).isEqualTo(NONE);
      assertThat(producer.addOffsets(4, offsets.group())).isEqualTo(NONE);
    }
    talkTo(leaderOf(topic), producer);
    assertThat(producer.produce(protocol.produceVersion, topic, value)).isEqualTo(NONE);
    talkTo(find(GROUP, offsets.group()), producer);
    var request = producer.offsets(offsets.group(), topic, offset);
    assertThat(producer.commitOffsets(protocol.offsetsVersion, request)).isEqualTo(NONE);
    talkTo(coordinatorOf(producer), producer);
  }

  private static long stable(GroupOffsets offsets) {
    try (var client = find(GROUP, offsets.group()).connect()) {
      return offsets.stable(client);
    }
  }

  private static void talkTo(BrokerProcess node, RawProducer producer) {
    producer.client.close();
    producer.client = node.connect();
  }

  private static Topic topicAwayFrom(BrokerProcess node) {
    int id = node.nodeId();
    List<Integer> replicas = List.of(id % 3 + 1, (id + 1) % 3 + 1, id);
    return cluster.createTopic(new NewTopic(Names.unique("topic"), Map.of(0, replicas)));
  }

  private static GroupOffsets groupAwayFrom(BrokerProcess node, Topic topic) {
    return Stream.generate(() -> new GroupOffsets(topic))
        .limit(1000)
        .filter(offsets -> find(GROUP, offsets.group()) != node)
        .findFirst()
        .orElseThrow();
  }

  private static BrokerProcess leaderOf(Topic topic) {
    return cluster.node(cluster.leaderOf(topic, 0));
  }

  private static BrokerProcess coordinatorOf(RawProducer producer) {
    return find(TRANSACTION, producer.id);
  }

  /** Waits until the key has a coordinator that runs. */
  private static BrokerProcess find(int keyType, String key) {
    var request = new FindCoordinatorRequestData().setKeyType((byte) keyType).setKey(key);
    var found = new AtomicInteger();
    try (var client =
        cluster.nodes().stream()
            .filter(BrokerProcess::isAlive)
            .findFirst()
            .orElseThrow()
            .connect()) {
      cluster.await(
          () -> {
            FindCoordinatorResponseData answer = client.call(request, 3);
            assertThat(answer.errorCode()).isZero();
            assertThat(cluster.node(answer.nodeId()).isAlive()).isTrue();
            found.set(answer.nodeId());
          });
    }
    return cluster.node(found.get());
  }
}
