package dev.freshet.compat.access;

import static org.apache.kafka.common.acl.AclOperation.ALL;
import static org.apache.kafka.common.quota.ClientQuotaFilterComponent.ofDefaultEntity;
import static org.apache.kafka.common.quota.ClientQuotaFilterComponent.ofEntity;
import static org.apache.kafka.common.quota.ClientQuotaFilterComponent.ofEntityType;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.compat.harness.Answers;
import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rates are so low that throttle times run to hours, and the machine's speed does not count. */
class QuotasTest {
  private static final String PRODUCE = "producer_byte_rate";
  private static final String FETCH = "consumer_byte_rate";
  private static final String DEFAULT = "<default>";
  private static final int SIZE_BYTES = 500_000;

  private static GuardedBroker broker;
  private static Topic topic;

  @BeforeAll
  static void start() throws Exception {
    broker = new GuardedBroker(IntStream.range(0, 16).mapToObj(i -> "u" + i).toList()).start();
    broker.create(Right.topic(ALL, "*").allowedTo("*"));
    topic = broker.createTopic("metered");
    assertThat(produce("u0", "free")).isZero();
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @AfterEach
  void removeQuotas() throws Exception {
    for (ClientQuotaEntity entity : describe(ClientQuotaFilter.all()).keySet()) {
      set(entity, PRODUCE, null);
      set(entity, FETCH, null);
    }
  }

  @Test
  void theMostSpecificQuotaCounts() throws Exception {
    String[][] weakestFirst = {
      {null, DEFAULT},
      {null, "c"},
      {DEFAULT, null},
      {DEFAULT, DEFAULT},
      {DEFAULT, "c"},
      {"u", null},
      {"u", DEFAULT},
      {"u", "c"}
    };
    for (int level = 0; level < weakestFirst.length; level++) {
      // Each level has a user and a client id of its own, so that it starts without a debt.
      String user = "u" + (level + 1);
      String client = "c" + level;
      for (int set = 0; set <= level; set++) {
        String[] names = weakestFirst[set];
        set(
            entity(
                "u".equals(names[0]) ? user : names[0], "c".equals(names[1]) ? client : names[1]),
            PRODUCE,
            1.0 + set);
      }
      double expectedMs = 1000.0 * SIZE_BYTES / (1 + level);

      assertThat((double) produce(user, client))
          .as("level %d", level)
          .isBetween(0.98 * expectedMs, 1.02 * expectedMs);
    }
  }

  @Test
  void aUsersClientsShareItsQuotaButEachHasADefaultToItself() throws Exception {
    set(entity("u9", null), PRODUCE, 10.0);
    set(entity("u10", DEFAULT), PRODUCE, 10.0);

    int aloneMs = produce("u9", "one");
    assertThat(produce("u9", "two")).isGreaterThan(aloneMs * 3 / 2);
    produce("u10", "one");
    assertThat(produce("u10", "two")).isBetween(aloneMs * 9 / 10, aloneMs * 11 / 10);
    assertThat(produce("u11", "one")).isZero();
  }

  @Test
  void aConnectionThatIgnoresItsThrottleTimeIsNotRead() throws Exception {
    set(entity(null, "deaf"), PRODUCE, 10.0);
    try (var client = broker.connect("u0").clientId("deaf")) {
      client.call(write(), 12);
      client.send(new MetadataRequestData(), 12);

      assertThat(client.staysSilentFor(Duration.ofMillis(500))).isTrue();
    }
  }

  @Test
  void stockClientsAreThrottledAndLoseNothing() throws Exception {
    Topic own = broker.createTopic("stock");
    set(entity("u12", null), PRODUCE, 100_000.0);
    set(entity("u12", null), FETCH, 100_000.0);
    int sent = 0;

    try (var producer = broker.process.producer(broker.clientConfig("u12", Map.of()))) {
      while (!(metric(producer.metrics(), "produce-throttle-time-max") > 0)) {
        producer.send(new ProducerRecord<>(own.name(), "x".repeat(20_000))).get();
        assertThat(++sent).as("records sent without a throttle time").isLessThan(1000);
      }
    }
    try (var consumer =
        broker.process.consumer(broker.clientConfig("u12", Map.of("fetch.max.wait.ms", 50)))) {
      consumer.assign(List.of(own.partition(0)));
      List<Long> offsets = new ArrayList<>();
      int expected = sent;
      Eventually.holds(
          () -> {
            consumer.poll(Duration.ofMillis(50)).forEach(record -> offsets.add(record.offset()));
            assertThat(offsets).hasSize(expected).doesNotHaveDuplicates();
          });
    }
  }

  @Test
  void aStockConsumerIsToldToWait() throws Exception {
    set(entity("u13", null), FETCH, 10.0);
    try (var consumer = broker.process.consumer(broker.clientConfig("u13", Map.of()))) {
      consumer.assign(List.of(topic.partition(0)));
      Eventually.holds(
          () -> {
            consumer.poll(Duration.ofMillis(50));
            assertThat(metric(consumer.metrics(), "fetch-throttle-time-max"))
                .isGreaterThan(0.9 * 1000 * SIZE_BYTES / 10);
          });
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  @Test
  @Differs("fetch-quota")
  void theFetchThatPassesAQuotaGetsItsRecordsAndTheNextGetsNone() throws Exception {
    set(entity("u14", null), FETCH, 10.0);

    FetchResponseData first = broker.call("u14", new Scene(topic).fetch(12), 12);
    FetchResponseData second = broker.call("u14", new Scene(topic).fetch(12), 12);

    assertThat(Answers.records(Answers.partitions(first).get(0))).hasSize(1);
    assertThat(Answers.records(Answers.partitions(second).get(0))).isEmpty();
    assertThat(second.throttleTimeMs())
        .isBetween(first.throttleTimeMs() * 9 / 10, first.throttleTimeMs())
        .isPositive();
  }

  @Test
  void filtersPickEntitiesAndQuotasOutliveACrash() throws Exception {
    var ofUser = entity("a", null);
    var ofDefault = entity(DEFAULT, null);
    var ofBoth = entity("a", "c");
    var ofClient = entity(null, "c");
    for (var entity : List.of(ofUser, ofDefault, ofBoth, ofClient)) {
      set(entity, FETCH, 1e9);
    }
    broker.process.kill();
    broker.start();

    assertThat(describe(ClientQuotaFilter.contains(List.of(ofEntity("user", "a")))))
        .containsOnlyKeys(ofUser, ofBoth);
    assertThat(describe(ClientQuotaFilter.containsOnly(List.of(ofEntity("user", "a")))))
        .isEqualTo(Map.of(ofUser, Map.of(FETCH, 1e9)));
    assertThat(describe(ClientQuotaFilter.contains(List.of(ofDefaultEntity("user")))))
        .containsOnlyKeys(ofDefault);
    assertThat(describe(ClientQuotaFilter.containsOnly(List.of(ofEntityType("user")))))
        .containsOnlyKeys(ofUser, ofDefault);
    assertThat(describe(ClientQuotaFilter.contains(List.of(ofEntityType("client-id")))))
        .containsOnlyKeys(ofBoth, ofClient);
    assertThat(describe(ClientQuotaFilter.contains(List.of(ofEntityType("ip"))))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "user, a, producer_byte_rate, 0",
    "user, a, producer_byte_rate, 1.5",
    "user, a, consumer_byte_rate, NaN",
    "user, a, speed, 1",
    "user, '', producer_byte_rate, 1",
    "team, a, producer_byte_rate, 1"
  })
  void nonsenseIsRefused(String type, String name, String key, double value) {
    assertThatThrownBy(() -> set(new ClientQuotaEntity(Map.of(type, name)), key, value))
        .hasCauseInstanceOf(InvalidRequestException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "user, a, request_percentage",
    "user, a, controller_mutation_rate",
    "ip, 127.0.0.1, connection_creation_rate"
  })
  @Differs("quota-kinds")
  void aKindThatIsNotEnforcedIsRefusedByName(String type, String name, String key) {
    assertThatThrownBy(() -> set(new ClientQuotaEntity(Map.of(type, name)), key, 10.0))
        .hasCauseInstanceOf(InvalidRequestException.class)
        .hasMessageContaining("does not enforce " + key);
  }

  private static ProduceRequestData write() {
    return Requests.produce(topic, 0, Batch.of("x".repeat(SIZE_BYTES)).bytes());
  }

  /** Writes once, and gives the throttle time. */
  private static int produce(String user, String clientId) {
    try (var client = broker.connect(user).clientId(clientId)) {
      return client.<ProduceResponseData>call(write(), 12).throttleTimeMs();
    }
  }

  private static ClientQuotaEntity entity(String user, String clientId) {
    Map<String, String> parts = new HashMap<>();
    parts.put("user", user);
    parts.put("client-id", clientId);
    parts.values().removeIf(Objects::isNull);
    parts.replaceAll((type, name) -> name.equals(DEFAULT) ? null : name);
    return new ClientQuotaEntity(parts);
  }

  /** Sets a quota, or with null removes it, and waits until the broker shows that. */
  private static void set(ClientQuotaEntity entity, String key, Double value) throws Exception {
    broker
        .admin()
        .alterClientQuotas(
            List.of(
                new ClientQuotaAlteration(
                    entity, List.of(new ClientQuotaAlteration.Op(key, value)))))
        .all()
        .get();
    Eventually.holds(
        () ->
            assertThat(describe(ClientQuotaFilter.all()).getOrDefault(entity, Map.of()).get(key))
                .isEqualTo(value));
  }

  private static Map<ClientQuotaEntity, Map<String, Double>> describe(ClientQuotaFilter filter)
      throws Exception {
    return broker.admin().describeClientQuotas(filter).entities().get();
  }

  private static double metric(Map<MetricName, ? extends Metric> metrics, String name) {
    return (double)
        metrics.values().stream()
            .filter(each -> each.metricName().name().equals(name))
            .findAny()
            .orElseThrow()
            .metricValue();
  }
}
