package dev.freshet.compat.load;

import static dev.freshet.compat.harness.GroupRequests.COMMIT_VERSION;
import static dev.freshet.compat.harness.GroupRequests.HEARTBEAT_VERSION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.GroupRequests;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each test asks a broker with a heap of 64 MB to remember more and more. Clients that were there
 * before are served throughout, and again after a restart.
 */
@Differs("heap-shares")
@Tag("heavy")
class FloodTest {
  private static final int PARTITIONS = 100;
  private static final int IN_FLIGHT = 100;

  /** More than the heap could hold of anything. */
  private static final int TOO_MANY = 500_000;

  @AutoClose
  private final BrokerProcess broker =
      BrokerProcess.create()
          .environment("FRESHET_HEAP_OPTS", "-Xmx64m")
          .set("log.flush.interval.messages", Long.MAX_VALUE)
          .start();

  private final Topic orders = broker.createTopic(1);
  private final Topic wide = broker.createTopic(PARTITIONS);
  @AutoClose private final RawClient flooder = broker.connect();

  @AutoClose
  private final KafkaProducer<String, String> producer =
      broker.producer(Map.of("transactional.id", "resident"));

  @AutoClose
  private final KafkaConsumer<String, String> consumer =
      broker.consumer(Map.of("group.id", "resident"));

  private int sent;

  @BeforeEach
  void settleIn() {
    producer.initTransactions();
    consumer.subscribe(List.of(orders.name()));
    assertServesResidents();
  }

  @AfterEach
  void stayedUpAndComesBack() {
    try {
      assertServesResidents();
      broker.kill();
      broker.start();
      assertServesResidents();
    } finally {
      producer.close(Duration.ZERO); // After a failure it would try to abort for ever.
    }
    assertThat(broker.log()).doesNotContain("OutOfMemoryError");
  }

  @Test
  void groupsThatOnlyCommitAreRefusedUntilSomeAreDeleted() throws Exception {
    IntFunction<ApiMessage> commit = i -> GroupRequests.commit("flood" + i, wide.name(), 5, 1);
    int taken = floodUntilRefused(commit, COMMIT_VERSION, GroupRequests::errorOf);

    assertThat(taken).isGreaterThan(2_000);
    assertThat(commitError(commit.apply(0))).isEqualTo(Errors.NONE);
    assertThat(commitError(commit.apply(-1))).isEqualTo(Errors.POLICY_VIOLATION);
    try (var admin = broker.admin()) {
      admin.deleteConsumerGroups(List.of("flood0", "flood1", "flood2")).all().get();
    }
    assertThat(commitError(commit.apply(-1))).isEqualTo(Errors.NONE);
  }

  @Test
  void offsetsOfGroupsThatExistAreRefused() {
    IntFunction<ApiMessage> commit =
        i -> GroupRequests.commit("flood" + i % 1_000, wide.name(), 1 + i / 1_000, 1);
    floodUntilRefused(commit, COMMIT_VERSION, GroupRequests::errorOf);

    var sameSize = GroupRequests.commit("flood0", wide.name(), 1, 2);
    assertThat(commitError(sameSize)).isEqualTo(Errors.NONE);
  }

  @Test
  void consumerGroupsAreRefused() {
    floodUntilRefused(
        i -> GroupRequests.join("flood" + i, "member", wide.name()),
        HEARTBEAT_VERSION,
        (ConsumerGroupHeartbeatResponseData answer) -> Errors.forCode(answer.errorCode()));
  }

  @Test
  void shareGroupsAreRefused() {
    floodUntilRefused(
        i ->
            new ShareGroupHeartbeatRequestData()
                .setGroupId("flood" + i)
                .setMemberId("member")
                .setSubscribedTopicNames(List.of(wide.name())),
        1,
        (ShareGroupHeartbeatResponseData answer) -> Errors.forCode(answer.errorCode()));
  }

  /** Nothing of these is ever stored: version 3 never syncs, and version 9 never comes back. */
  @ParameterizedTest
  @ValueSource(ints = {3, 9})
  void classicGroupsThatNeverSettleAreRefused(int version) {
    floodUntilRefused(
        i -> {
          var join = new JoinGroupRequestData().setGroupId("flood" + i).setProtocolType("any");
          var protocol = new JoinGroupRequestProtocol().setName("any");
          join.protocols().add(protocol.setMetadata(new byte[2_000]));
          return join.setSessionTimeoutMs(1_800_000).setRebalanceTimeoutMs(1_800_000);
        },
        version,
        (JoinGroupResponseData answer) -> Errors.forCode(answer.errorCode()));
  }

  @Test
  void transactionalIdsAreRefused() {
    int taken =
        floodUntilRefused(
            i -> init("flood" + i),
            4,
            (InitProducerIdResponseData answer) -> Errors.forCode(answer.errorCode()));

    assertThat(taken).isGreaterThan(10_000);
    assertThat(flooder.<InitProducerIdResponseData>call(init("flood0"), 4).errorCode()).isZero();
  }

  @Test
  void producerIdsAreHeldBackAndThoseMadeUpAreForgotten() {
    int producers = 0;
    InitProducerIdResponseData granted = flooder.call(init(null), 4);
    while (granted.errorCode() == 0) {
      writeToEachPartition(granted.producerId());
      assertThat(++producers * PARTITIONS).isLessThan(TOO_MANY);
      granted = flooder.call(init(null), 4);
    }
    assertThat(Errors.forCode(granted.errorCode())).isEqualTo(Errors.COORDINATOR_LOAD_IN_PROGRESS);
    assertThat(producers * PARTITIONS).isGreaterThan(30_000);
    assertThat(broker.log()).contains("new ones must wait").doesNotContain("expire early");
    assertServesResidents();

    for (int i = 0; i < TOO_MANY / PARTITIONS; i++) {
      writeToEachPartition(1_000_000 + i);
    }
    assertThat(broker.log()).contains("expire early");
  }

  @Test
  void fetchesThatWaitAreBoundedByTheHeap() {
    var fetch = Requests.fetch(wide).setMaxWaitMs(3_600_000);
    for (int i = 0; i < 2_000; i++) {
      fetch.topics().get(0).partitions().add(Requests.readFrom(i % PARTITIONS, 0));
    }
    List<RawClient> clients = new ArrayList<>();
    try {
      while (clients.size() < 500) {
        RawClient client = broker.connect();
        clients.add(client);
        client.send(fetch, 12);
      }
      Eventually.holds(() -> assertThat(broker.log()).contains("queued.max.request.bytes"));
    } finally {
      clients.forEach(RawClient::close);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void allKindsTogetherLeaveRoomToWork(boolean topicsFirst) throws Throwable {
    IntFunction<ApiMessage> commit =
        i -> GroupRequests.commit("early" + i % 500, wide.name(), 1 + i / 500, 1);
    for (int group = 0; group < 500; group++) {
      ApiMessage first = commit.apply(group);
      Eventually.holds(() -> assertThat(commitError(first)).isEqualTo(Errors.NONE));
    }
    List<Executable> floods = new ArrayList<>();
    floods.add(this::floodWithTopics);
    floods.add(
        () ->
            floodUntilRefused(
                i -> init("flood" + i),
                4,
                (InitProducerIdResponseData answer) -> Errors.forCode(answer.errorCode())));
    floods.add(this::shareGroupsAreRefused);
    floods.add(this::floodWithQuotas);
    floods.add(() -> IntStream.range(0, 1_000).forEach(i -> writeToEachPartition(1_000_000 + i)));
    if (!topicsFirst) {
      Collections.reverse(floods);
    }

    for (Executable flood : floods) {
      flood.execute();
      assertServesResidents();
    }
    floodUntilRefused(commit, COMMIT_VERSION, GroupRequests::errorOf);

    assertThat(broker.log()).contains("all else that the broker remembers");
  }

  /** Writes to each partition, since only then does it take all its memory. */
  private void floodWithTopics() throws Exception {
    try (var admin = broker.admin()) {
      for (int i = 0; ; i++) {
        String name = "flood" + i;
        var created = admin.createTopics(List.of(new NewTopic(name, PARTITIONS, (short) 1)));
        if (isRefused(created.all())) {
          return;
        }
        var topic = new Topic(name, created.topicId(name).get());
        for (int partition = 0; partition < PARTITIONS; partition++) {
          assertThat(flooder.produce(topic, partition, Batch.of("x")).errorCode()).isZero();
        }
      }
    }
  }

  private void floodWithQuotas() throws InterruptedException {
    var rate = List.of(new ClientQuotaAlteration.Op("producer_byte_rate", 1000.0));
    try (var admin = broker.admin()) {
      for (int i = 0; ; i++) {
        var user = new ClientQuotaEntity(Map.of("user", i + "\u20ac".repeat(10_000)));
        if (isRefused(
            admin.alterClientQuotas(List.of(new ClientQuotaAlteration(user, rate))).all())) {
          return;
        }
      }
    }
  }

  private static boolean isRefused(KafkaFuture<Void> change) throws InterruptedException {
    try {
      change.get();
      return false;
    } catch (ExecutionException e) {
      assertThat(e.getCause())
          .isInstanceOf(PolicyViolationException.class)
          .hasMessageContaining("FRESHET_HEAP_OPTS");
      return true;
    }
  }

  /** Returns how many requests were taken before the first refusal. */
  private <A extends ApiMessage> int floodUntilRefused(
      IntFunction<ApiMessage> request, int version, Function<A, Errors> errorOf) {
    for (int from = 0; from < TOO_MANY; from += IN_FLIGHT) {
      for (int i = from; i < from + IN_FLIGHT; i++) {
        flooder.send(request.apply(i), version);
      }
      List<Errors> errors = new ArrayList<>();
      while (errors.size() < IN_FLIGHT) {
        errors.add(errorOf.apply(flooder.<A>receive()));
      }
      assertThat(errors)
          .isSubsetOf(
              Errors.NONE,
              Errors.MEMBER_ID_REQUIRED,
              Errors.COORDINATOR_LOAD_IN_PROGRESS,
              Errors.POLICY_VIOLATION);
      if (errors.contains(Errors.POLICY_VIOLATION)) {
        assertThat(broker.log()).contains("so the broker refuses", "FRESHET_HEAP_OPTS");
        return from + errors.indexOf(Errors.POLICY_VIOLATION);
      }
    }
    throw new AssertionError("The broker refused nothing");
  }

  private Errors commitError(ApiMessage commit) {
    return GroupRequests.errorOf(flooder.call(commit, COMMIT_VERSION));
  }

  private static InitProducerIdRequestData init(String transactionalId) {
    return new InitProducerIdRequestData()
        .setTransactionalId(transactionalId)
        .setTransactionTimeoutMs(60_000);
  }

  private void writeToEachPartition(long producerId) {
    var request = Requests.produce(wide, 0, Batch.of("x").producer(producerId, 0, 0).bytes());
    var partitions = request.topicData().iterator().next().partitionData();
    while (partitions.size() < PARTITIONS) {
      partitions.add(partitions.get(0).duplicate().setIndex(partitions.size()));
    }
    ProduceResponseData answer = flooder.call(request, 12);
    assertThat(answer.responses().iterator().next().partitionResponses())
        .allMatch(each -> each.errorCode() == 0);
  }

  /** A transaction is committed, and a member of a group reads it and commits. */
  @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
  private void assertServesResidents() {
    String value = "order " + sent++;
    producer.beginTransaction();
    producer.send(new ProducerRecord<>(orders.name(), value));
    producer.commitTransaction();
    List<String> values = new ArrayList<>();
    Eventually.holds(
        () -> {
          consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
          assertThat(values).containsExactly(value);
        });
    consumer.commitSync();
  }
}
