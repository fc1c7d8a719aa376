package dev.freshet.compat.security;

import static dev.freshet.compat.security.Identity.STORE_PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.Topic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.message.FetchResponseData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TlsTest {
  private final Identity authority = Identity.authority("authority");
  private final Identity own = authority.issueBroker();
  private final Identity alice = authority.issue("CN=Alice,OU=staff,O=shop");
  private final Identity pinned = authority.issueExpired("CN=Alice,OU=staff,O=shop");
  private final Map<String, Object> trusting = authority.clientConfig(Map.of());

  @AutoClose private final SecuredBroker broker = new SecuredBroker();

  @BeforeAll
  void start() throws IOException {
    Files.writeString(broker.file("own.pem"), own.keyPem() + own.certificatePem());
    broker
        .listener("inline", "SSL", own.asKeyStore())
        .listener(
            "pem",
            "SSL",
            Map.of("ssl.keystore.type", "PEM", "ssl.keystore.location", broker.file("own.pem")))
        .listener("jks", "SSL", keyStore("JKS", "key-secret"))
        .listener("pkcs12", "SSL", keyStore("PKCS12", STORE_PASSWORD))
        .listener(
            "elsewhere", "SSL", authority.issue("CN=broker", "elsewhere.example").asKeyStore())
        .listener("old", "SSL", own.asKeyStore(), Map.of("ssl.enabled.protocols", "TLSv1.2"))
        .listener("expired", "SSL", authority.issueExpired("CN=broker", "127.0.0.1").asKeyStore())
        .listener(
            "mutual",
            "SSL",
            own.asKeyStore(),
            Map.of(
                "ssl.client.auth", "required",
                "ssl.principal.mapping.rules", "RULE:^CN=(.*?),OU=staff,.*$/$1/L, RULE:CN=guest//",
                "ssl.truststore.type", "PKCS12",
                "ssl.truststore.location", authority.writeTrustStore(broker.file("ca"), "PKCS12"),
                "ssl.truststore.password", STORE_PASSWORD))
        .listener(
            "optional",
            "SSL",
            own.asKeyStore(),
            Map.of(
                "ssl.client.auth", "requested",
                "ssl.truststore.type", "PEM",
                "ssl.truststore.certificates",
                    authority.certificatePem() + pinned.certificatePem()))
        .process
        .set("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
        .set("super.users", "User:ANONYMOUS;User:alice;User:CN=root,O=shop")
        .start();
  }

  private Map<String, Object> keyStore(String type, String keyPassword) {
    return Map.of(
        "ssl.keystore.type", type,
        "ssl.keystore.location", own.writeKeyStore(broker.file(type), type, keyPassword),
        "ssl.keystore.password", STORE_PASSWORD,
        "ssl.key.password", keyPassword);
  }

  @ParameterizedTest
  @ValueSource(strings = {"inline", "pem", "jks", "pkcs12", "old", "optional"})
  void everyFormOfStoreCarriesRecords(String listener) {
    broker.assertCarriesRecords(listener, trusting, listener.equals("inline") ? 100 : 3);
  }

  @Test
  void theRulesMakeAUserOfACertificate() {
    assertThat(failureToCreate("mutual", alice)).isNull();
    assertThat(failureToCreate("mutual", authority.issue("CN=Bob,OU=staff,O=shop")))
        .isInstanceOf(TopicAuthorizationException.class);
  }

  @Test
  void withoutRulesTheUserIsTheWholeSubject() {
    assertThat(failureToCreate("optional", authority.issue("CN=root,O=shop"))).isNull();
    assertThat(failureToCreate("optional", alice)).isInstanceOf(TopicAuthorizationException.class);
  }

  private Throwable failureToCreate(String listener, Identity user) {
    var config = broker.clientConfig(listener, authority.clientConfig(user.asKeyStore()));
    try (var admin = Admin.create(config)) {
      var topic = new NewTopic(Names.unique("topic"), 1, (short) 1);
      return SecuredBroker.failureOf(admin.createTopics(List.of(topic)).all());
    }
  }

  @Test
  void aSubjectThatNoRuleMatchesIsRefused() throws IOException {
    assertRefused("mutual", authority.clientContext(authority.issue("CN=stranger")));
    broker.assertLogs("MUTUAL", "no rule of ssl.principal.mapping.rules matches CN=stranger");
  }

  @Test
  void aClientWithoutACertificateIsRefused() throws IOException {
    assertRefused("mutual", authority.clientContext(null));
    broker.assertLogs("MUTUAL", "showed no certificate");
  }

  @Test
  void anExpiredClientCertificateIsRefused() throws IOException {
    assertRefused("mutual", authority.clientContext(pinned));
    broker.assertLogs("MUTUAL", "the client's certificate has expired");
  }

  @Test
  @Differs("pinned-certificate")
  void soIsOneThatIsItselfInTheTrustStore() throws IOException {
    assertRefused("optional", authority.clientContext(pinned));
    broker.assertLogs("OPTIONAL", "CN=Alice", "expired at");
  }

  @Test
  @Differs("client-trust")
  void thePublicAuthoritiesAreTrustedOnlyIfNamed() {
    try (var open = new SecuredBroker()) {
      open.listener("mutual", "SSL", own.asKeyStore(), Map.of("ssl.client.auth", "requested"));
      assertThat(open.process.launch().awaitExit()).isNotZero();
      var remedy =
          Pattern.compile("has no trust store.* Set (\\S+) .* to (.+cacerts)\\.")
              .matcher(open.process.log());
      assertThat(remedy.find()).as(open.process.log()).isTrue();

      open.process.set(remedy.group(1), remedy.group(2)).start();
      open.assertCarriesRecords("mutual", trusting, 1);
    }
  }

  @Test
  void aCertificateOfAnotherAuthorityIsRefused() throws IOException {
    Identity forged = Identity.authority("authority").issue("CN=Alice,OU=staff,O=shop");

    assertRefused("mutual", authority.clientContext(forged));
    broker.assertLogs("MUTUAL", "the client's certificate is not trusted");
  }

  @Test
  void aClientThatDistrustsTheBrokerLeavesATrace() {
    assertThat(broker.failureOf("jks", Identity.authority("other").clientConfig(Map.of())))
        .isInstanceOf(SslAuthenticationException.class);
    broker.assertLogs("JKS", "does not accept the certificate");
  }

  @Test
  void theBrokersOwnExpiryIsNamed() {
    assertThat(broker.failureOf("expired", trusting))
        .isInstanceOf(SslAuthenticationException.class);
    broker.assertLogs("Clients will refuse the listener EXPIRED", "CN=broker expired at");
    broker.assertLogs("Refusing", "EXPIRED", "CN=broker expired at");
  }

  @Test
  @FreshetOnly // Kafka first sends an alert, which a plaintext client takes for a huge answer.
  void plaintextOnATlsPortIsClosedAtOnce() {
    try (var client = broker.connect("pem")) {
      Sasl.assertNotServed(client);
    }
    broker.assertLogs("PEM", "the client speaks plaintext");
  }

  @Test
  void aSecondHandshakeEndsTheConnection() throws IOException {
    try (SSLSocket socket = broker.socket("old", authority.clientContext(null));
        var client = new RawClient(socket)) {
      Sasl.assertServed(client);
      socket.startHandshake();

      assertThatThrownBy(
              () -> {
                // The first request can be on its way before the new handshake gets anywhere.
                Sasl.assertServed(client);
                Sasl.assertServed(client);
              })
          .isInstanceOf(UncheckedIOException.class);
    }
    broker.assertLogs("OLD", "renegotiate");
  }

  @Test
  @FreshetOnly
  void clientsThatDoNotReadHoldNoCopyOfTheirAnswers() throws IOException {
    Topic topic = broker.process.createTopic(1);
    try (var writer = broker.process.connect()) {
      for (int i = 0; i < 40; i++) {
        assertThat(writer.produce(topic, 0, Batch.of("x".repeat(1_000_000))).errorCode()).isZero();
      }
    }
    var fetch = Requests.fetch(topic, Requests.readFrom(0, 0).setPartitionMaxBytes(50 << 20));
    SSLContext context = authority.clientContext(null);
    var stalled = new ArrayList<RawClient>();
    try {
      // Together they ask for more than the 2 GiB of direct memory that the broker may have.
      for (int i = 0; i < 60; i++) {
        stalled.add(new RawClient(broker.socket("inline", context)));
        stalled.get(i).send(fetch.setMaxBytes(50 << 20), 12);
      }

      for (RawClient client : List.of(stalled.get(59), stalled.get(0))) {
        FetchResponseData answer = client.receive();
        assertThat(answer.responses().get(0).partitions().get(0).records().sizeInBytes())
            .isGreaterThan(40_000_000);
      }
    } finally {
      stalled.forEach(RawClient::close);
    }
  }

  @Test
  @FreshetOnly
  void freshetsOwnClientChecksTheHostName() {
    var file = broker.clientFile(authority.clientConfig(alice.asKeyStore())).toString();
    var asking = List.of("health", "--command-config", file, "--bootstrap-server");

    Finished.freshet(asking, broker.address("mutual")).assertSuccess();
    assertThat(Finished.freshet(asking, broker.address("elsewhere")).failure())
        .contains("TLS failed", "127.0.0.1");
  }

  private void assertRefused(String listener, SSLContext context) throws IOException {
    try (var client = new RawClient(broker.socket(listener, context))) {
      assertThatThrownBy(() -> Sasl.assertServed(client)).isInstanceOf(UncheckedIOException.class);
    }
  }
}
