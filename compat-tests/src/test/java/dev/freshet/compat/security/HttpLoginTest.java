package dev.freshet.compat.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Port;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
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

/** Alice may read one topic and describe one group; bob may do nothing. */
@FreshetOnly
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HttpLoginTest {
  private static final String ORDERS = "GET /controls/topics/orders/records";
  private static final String ALICE = basic("alice", "pass:wörd");
  private static final int FAILURE_DELAY_MS = 300;

  private final Identity authority = Identity.authority("test");
  @AutoClose private final IdentityProvider provider = new IdentityProvider();
  @AutoClose private final Port port = Port.reserve();
  @AutoClose private final SecuredBroker broker = new SecuredBroker();
  private final HttpClient withoutCertificate = client(null);

  @BeforeAll
  void start() throws Exception {
    BrokerProcess process = broker.process;
    broker.listener(
        "sasl",
        "SASL_PLAINTEXT",
        Map.of(
            "sasl.enabled.mechanisms", "PLAIN,OAUTHBEARER," + Sasl.SCRAM,
            "plain.sasl.jaas.config",
                Sasl.module("PLAIN", "user_bob=\"bob-secret\" user_root=\"root-secret\""),
            "scram-sha-256.sasl.jaas.config", Sasl.module(Sasl.SCRAM, "")));
    provider.trustOn(process, "sasl");
    for (var store : List.of(authority.issueBroker().asKeyStore(), authority.asTrustStore())) {
      store.forEach((key, value) -> process.set("listener.name.http." + key, value));
    }
    process
        .set("freshet.controls", true)
        .set("freshet.http.listener", "https://127.0.0.1:" + port.number())
        .set("listener.name.http.ssl.client.auth", "requested")
        .set("ssl.principal.mapping.rules", "RULE:^CN=(.*)$/$1/")
        .set("connection.failed.authentication.delay.ms", FAILURE_DELAY_MS)
        .set("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
        .set("super.users", "User:root;User:ANONYMOUS")
        .start();
    Sasl.setScramPassword(process, Sasl.SCRAM, "alice", "pass:wörd");
    process.createTopic("orders", 1, Map.of());
    process.createTopic("salaries", 1, Map.of());
    try (var admin = process.admin()) {
      admin
          .createAcls(
              List.of(
                  toAlice(AclOperation.READ, ResourceType.TOPIC, "orders"),
                  toAlice(AclOperation.DESCRIBE, ResourceType.GROUP, "billing")))
          .all()
          .get();
      var start = new OffsetAndMetadata(0);
      admin
          .alterConsumerGroupOffsets(
              "billing",
              Map.of(
                  new TopicPartition("orders", 0), start, new TopicPartition("salaries", 0), start))
          .all()
          .get();
    }
    var producer =
        process.producer(Map.of("transactional.id", "payroll", "transaction.timeout.ms", 900_000));
    producer.initTransactions();
    producer.beginTransaction();
    producer.send(new ProducerRecord<>("orders", "open")).get();
    producer.send(new ProducerRecord<>("salaries", "open")).get();
    producer.close(Duration.ZERO);
  }

  @Test
  void onlyHealthIsOpenToStrangers() throws Exception {
    assertThat(call("GET /health", null).statusCode()).isEqualTo(200);
    for (String request : List.of(ORDERS, "POST /controls/reset", "GET /nothing", "PUT /health")) {
      var answer = call(request, null);
      assertThat(answer.statusCode()).as(request).isEqualTo(401);
      assertThat(answer.headers().allValues("www-authenticate"))
          .anyMatch(value -> value.startsWith("Basic "));
    }
  }

  @Test
  void eachKindOfLoginGivesItsUsersRights() throws Exception {
    assertThat(call(ORDERS, ALICE).statusCode()).isEqualTo(200);
    assertThat(call(ORDERS, "Bearer " + provider.token("alice")).statusCode()).isEqualTo(200);
    assertThat(call(client(authority.issue("CN=alice")), "https", ORDERS, null).statusCode())
        .isEqualTo(200);
    assertThat(call(ORDERS, basic("root", "root-secret")).statusCode()).isEqualTo(200);

    assertThat(call(ORDERS, basic("bob", "bob-secret")).body())
        .contains("allows READ on the topic 'orders'");
    assertThat(call(ORDERS, "Bearer " + provider.token("bob")).statusCode()).isEqualTo(403);
    assertThat(call(client(authority.issue("CN=bob")), "https", ORDERS, null).statusCode())
        .isEqualTo(403);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "POST /controls/faults",
        "GET /controls/faults",
        "DELETE /controls/faults",
        "GET /controls/faults/1",
        "DELETE /controls/faults/1",
        "GET /controls/clock",
        "POST /controls/clock/advance",
        "POST /controls/reset",
        "POST /controls/topics/orders/compact",
        "GET /controls/topics/salaries/records",
        "GET /controls/topics/missing/records",
        "GET /controls/groups/other",
        "GET /controls/groups/other/lag",
        "GET /controls/groups/other/await-stable",
        "GET /controls/groups/other/await-no-lag",
        "GET /controls/groups/billing/lag?topic=salaries",
        "POST /controls/groups/billing/expire-members"
      })
  void whatNoAclAllowsIsRefused(String request) throws Exception {
    assertThat(call(request, ALICE).statusCode()).isEqualTo(403);
  }

  @Test
  void answersNameOnlyWhatTheCallerMayDescribe() throws Exception {
    String wait = "GET /controls/groups/billing/await-no-lag?timeoutMs=0";

    assertThat(call(wait, basic("root", "root-secret")).body())
        .contains("orders-0", "salaries-0", "payroll");
    assertThat(call(wait, ALICE).body())
        .contains("orders-0", "open transaction")
        .doesNotContain("salaries", "payroll");
    assertThat(call("GET /controls/groups/billing/lag", ALICE).body())
        .contains("orders")
        .doesNotContain("salaries");
  }

  @Test
  void aFailedLoginIsDelayedAndLoggedWithoutItsSecret() throws Exception {
    long start = System.nanoTime();
    assertThat(call(ORDERS, basic("bob", "hunter2")).statusCode()).isEqualTo(401);
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofMillis(FAILURE_DELAY_MS));
    broker.assertLogs("Failed login", "on HTTP", "bob");

    assertThat(
            call(ORDERS, "Bearer " + provider.token("alice", claims -> claims.setAudience("mail")))
                .statusCode())
        .isEqualTo(401);
    assertThat(call(ORDERS, "Basic hunter2!").body()).contains("must be Basic");
    assertThat(broker.process.log()).doesNotContain("hunter2");
  }

  @Test
  void failedHandshakesAreLoggedWithTheirCause() {
    assertThatThrownBy(() -> call(withoutCertificate, "http", ORDERS, ALICE))
        .isInstanceOf(IOException.class);
    broker.assertLogs("on HTTP", "does not use TLS");

    assertThatThrownBy(
            () -> call(client(authority.issueExpired("CN=alice")), "https", ORDERS, null))
        .isInstanceOf(IOException.class);
    broker.assertLogs("on HTTP", "certificate has expired");
  }

  private HttpClient client(Identity own) {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .sslContext(authority.clientContext(own))
        .build();
  }

  private HttpResponse<String> call(String request, String login) throws Exception {
    return call(withoutCertificate, "https", request, login);
  }

  private HttpResponse<String> call(HttpClient client, String scheme, String request, String login)
      throws Exception {
    String[] words = request.split(" ", 2);
    var builder =
        HttpRequest.newBuilder(URI.create(scheme + "://127.0.0.1:" + port.number() + words[1]))
            .method(words[0], HttpRequest.BodyPublishers.noBody());
    if (login != null) {
      builder.header("Authorization", login);
    }
    return client.send(builder.build(), HttpResponse.BodyHandlers.ofString());
  }

  private static String basic(String user, String password) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  private static AclBinding toAlice(AclOperation operation, ResourceType type, String name) {
    return new AclBinding(
        new ResourcePattern(type, name, PatternType.LITERAL),
        new AccessControlEntry("User:alice", "*", operation, AclPermissionType.ALLOW));
  }
}
