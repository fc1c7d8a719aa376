package dev.freshet.compat.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One broker, on which whatever has no ACL is open to all. */
@FreshetOnly
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MetricsTest {
  @AutoClose private final Site site = new Site();
  @AutoClose private final BrokerProcess broker = site.on(BrokerProcess.create());

  @BeforeAll
  void start() {
    broker
        .set("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
        .set("allow.everyone.if.no.acl.found", true)
        .start();
  }

  private static String of(Topic topic, Object partition) {
    return "{partition='" + partition + "',topic='" + topic.name() + "'}";
  }

  private void commit(String group, Topic topic, long offset) throws Exception {
    try (var admin = broker.admin()) {
      admin
          .alterConsumerGroupOffsets(
              group, Map.of(topic.partition(0), new OffsetAndMetadata(offset)))
          .all()
          .get();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void followsATopicAndItsGroupFromBirthToDeletion(String protocol) throws Exception {
    Topic topic = broker.createTopic(2);
    String group = Names.unique("group");
    String lag = "consumer_lag_offsets{group='" + group + "'," + of(topic, 0).substring(1);
    double produced = site.scrape().getOrDefault("requests_total{api='Produce'}", 0.0);
    try (var producer = broker.producer();
        var consumer =
            broker.consumer(
                Map.of(
                    "group.id",
                    group,
                    "group.protocol",
                    protocol,
                    "enable.auto.commit",
                    false,
                    "auto.offset.reset",
                    "earliest"))) {
      for (int index = 0; index < 10; index++) {
        producer.send(new ProducerRecord<>(topic.name(), 0, "key", "value")).get();
      }
      consumer.subscribe(List.of(topic.name()));
      Eventually.holds(() -> assertThat(consumer.poll(Duration.ofMillis(100))).isNotEmpty());
      consumer.commitSync(Map.of(topic.partition(0), new OffsetAndMetadata(3)));

      Map<String, Double> values = site.scrape();

      double sizeBytes =
          (double)
              Files.size(broker.dataDir().resolve(topic.name() + "-0/00000000000000000000.log"));
      assertThat(values)
          .containsEntry("records_in_total" + of(topic, 0), 10.0)
          .containsEntry("records_in_total" + of(topic, 1), 0.0)
          .containsEntry("received_bytes_total" + of(topic, 0), sizeBytes)
          .containsEntry("sent_bytes_total" + of(topic, 0), sizeBytes)
          .containsEntry("log_size_bytes" + of(topic, 0), sizeBytes)
          .containsEntry("requests_total{api='Produce'}", produced + 10)
          .containsEntry("request_duration_seconds_count{api='Produce'}", produced + 10)
          .containsEntry(lag, 7.0)
          .containsEntry("ready", 1.0);
      assertThat(values.get("group_rebalances_total{group='" + group + "'}")).isBetween(1.0, 2.0);
      assertThat(values.get("connections{listener='PLAINTEXT'}")).isGreaterThanOrEqualTo(2);
      assertThat(values.get("sync_duration_seconds_count")).isGreaterThanOrEqualTo(10);
    }
    try (var admin = broker.admin()) {
      admin.deleteTopics(List.of(topic.name())).all().get();
      assertThat(site.text()).doesNotContain(topic.name());
      Eventually.holds(
          () -> {
            admin
                .deleteConsumerGroups(List.of(group))
                .all()
                .toCompletionStage()
                .exceptionally(gone -> null)
                .toCompletableFuture()
                .join();
            assertThat(site.text()).doesNotContain(group);
          });
    }
  }

  @Test
  void countsOpenTransactionsAndNotTheirMarkers() throws Exception {
    Topic topic = broker.createTopic(1);
    try (var producer = broker.producer(Map.of("transactional.id", "id"))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(topic.name(), "value")).get();
      Eventually.holds(() -> assertThat(site.scrape()).containsEntry("transactions_open", 1.0));
      assertThat(site.scrape().get("transaction_oldest_age_seconds")).isBetween(0.001, 300.0);
      producer.commitTransaction();
    }

    Eventually.holds(() -> assertThat(site.scrape()).containsEntry("transactions_open", 0.0));
    assertThat(site.scrape()).containsEntry("records_in_total" + of(topic, 0), 1.0);
  }

  @Test
  void aRetriedBatchCountsOnce() {
    Topic topic = broker.createTopic(1);
    try (var client = broker.connect()) {
      Batch batch = Batch.of("a", "b").producer(client.newProducerId(), 0, 0);
      assertThat(client.produce(topic, 0, batch).baseOffset()).isZero();
      assertThat(client.produce(topic, 0, batch).baseOffset()).isZero();
    }

    assertThat(site.scrape()).containsEntry("records_in_total" + of(topic, 0), 2.0);
  }

  @Test
  void countsErrorsByApi() {
    Topic topic = broker.createTopic(1, Map.of("cleanup.policy", "compact"));
    try (var producer = broker.producer()) {
      assertThatThrownBy(() -> producer.send(new ProducerRecord<>(topic.name(), "keyless")).get());
    }
    assertThatThrownBy(() -> broker.createTopic(topic.name(), 1, Map.of()));

    assertThat(site.scrape())
        .containsEntry("request_errors_total{api='Produce',error='INVALID_RECORD'}", 1.0)
        .containsKey("request_errors_total{api='CreateTopics',error='TOPIC_ALREADY_EXISTS'}");
  }

  @Test
  void labelsAreEscapedAndBounded() throws Exception {
    Topic topic = broker.createTopic("wide", 5_001, Map.of());
    commit("a\"\n\\b", topic, 0);
    commit("x".repeat(256), topic, 0);

    assertThat(site.text())
        .contains("{group=\"a\\\"\\n\\\\b\"}", "{group=\"(other)\"}")
        .doesNotContain("xxxx");
    assertThat(site.scrape())
        .containsKey("log_size_bytes" + of(topic, "all"))
        .doesNotContainKey("log_size_bytes" + of(topic, 0));
  }

  @Test
  void showsOnlyWhatTheCallerMayDescribe() throws Exception {
    Topic secret = broker.createTopic(1);
    Topic open = broker.createTopic(1);
    commit("hidden-group", open, 0);
    commit("open-group", secret, 0);
    assertThat(site.text()).contains(secret.name(), "hidden-group");
    try (var admin = broker.admin()) {
      admin
          .createAcls(
              List.of(
                  toOthers(ResourceType.TOPIC, secret.name()),
                  toOthers(ResourceType.GROUP, "hidden-group")))
          .all()
          .get();
      assertThat(site.text())
          .contains(open.name(), "open-group")
          .doesNotContain(secret.name(), "hidden-group");

      var pattern = new ResourcePattern(ResourceType.CLUSTER, "kafka-cluster", PatternType.LITERAL);
      var cluster =
          List.of(
              new AclBinding(
                  pattern,
                  new AccessControlEntry(
                      "User:*", "*", AclOperation.ALTER, AclPermissionType.ALLOW)),
              new AclBinding(
                  pattern,
                  new AccessControlEntry(
                      "User:*", "*", AclOperation.DESCRIBE, AclPermissionType.DENY)));
      admin.createAcls(cluster).all().get();
      int status = site.get("/metrics").statusCode();
      admin.deleteAcls(cluster.stream().map(AclBinding::toFilter).toList()).all().get();
      assertThat(status).isEqualTo(403);
    }
  }

  private static AclBinding toOthers(ResourceType type, String name) {
    return new AclBinding(
        new ResourcePattern(type, name, PatternType.LITERAL),
        new AccessControlEntry("User:other", "*", AclOperation.ALL, AclPermissionType.ALLOW));
  }

  @Test
  void thePageAndTheAlertsNameWhatAScrapeHas() throws Exception {
    commit("documented", broker.createTopic(1), 0);
    try (var admin = broker.admin()) {
      assertThatThrownBy(() -> admin.describeTopics(List.of("missing")).allTopicNames().get());
    }
    String text = site.text();
    String page = Files.readString(Checkout.root().resolve("docs/metrics.md"));
    String alerts = Files.readString(Checkout.root().resolve("config/alerts.yml"));

    List<String> rows = new ArrayList<>();
    for (String family : matches("(?m)^# TYPE (freshet_\\w+ \\w+)", text)) {
      String[] words = family.split(" ", 2);
      String labels = matches("(?m)^" + words[0] + "(?:_count)?(\\{.*)? [^ ]+$", text).get(0);
      List<String> names = matches("[{,](\\w+)=\"", labels);
      rows.add(("| `" + words[0] + "` | " + words[1] + " | " + String.join(", ", names)).strip());
    }
    assertThat(matches("(?m)^(\\| `freshet_\\w+` \\|[^|]*\\|[^|]*)\\|", page))
        .map(String::strip)
        .containsExactlyInAnyOrderElementsOf(rows);
    assertThat(matches("(?m)^([a-z_]+)", text))
        .containsAll(matches("(freshet_\\w+)", alerts))
        .containsAll(matches("`((?:jvm|process)_\\w+)`", page));
  }

  private static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .map(match -> Objects.toString(match.group(1), ""))
        .toList();
  }
}
