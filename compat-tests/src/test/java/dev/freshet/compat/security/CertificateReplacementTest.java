package dev.freshet.compat.security;

import static dev.freshet.compat.security.Identity.STORE_PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.RawClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Each test has a listener of its own, whose stores are files of the listener's name. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CertificateReplacementTest {
  private static final ConfigResource NODE = new ConfigResource(ConfigResource.Type.BROKER, "1");

  private final Identity authority = Identity.authority("authority");
  private final Identity first = authority.issueBroker();

  @AutoClose private final SecuredBroker broker = new SecuredBroker();

  @BeforeAll
  void start() {
    for (String name : List.of("moved", "same", "refused", "watched", "trust")) {
      broker.listener(
          name,
          "SSL",
          Map.of(
              "ssl.keystore.location",
              store(first, name),
              "ssl.keystore.password",
              STORE_PASSWORD,
              "ssl.truststore.location",
              authority.writeTrustStore(broker.file(name + "-ca"), "JKS"),
              "ssl.truststore.password",
              STORE_PASSWORD,
              "ssl.client.auth",
              name.equals("trust") ? "required" : "none"));
    }
    broker.process.start();
  }

  @Test
  void aNewLocationServesNewConnectionsAndOutlastsARestart() throws IOException {
    Identity second = authority.issueBroker();
    try (var earlier = new RawClient(broker.socket("moved", authority.clientContext(null)))) {
      Sasl.assertServed(earlier);

      assertThat(set("listener.name.moved.ssl.keystore.location", store(second, "new"))).isNull();

      awaitShown("moved", second);
      Sasl.assertServed(earlier);
    }
    broker.process.stop();
    broker.process.start();
    assertThat(shown("moved")).isEqualTo(second.certificate());
  }

  @Test
  void settingTheSameLocationReadsTheFileAgain() {
    Identity second = authority.issueBroker();

    assertThat(set("listener.name.same.ssl.keystore.location", store(second, "same"))).isNull();

    awaitShown("same", second);
  }

  @Test
  void aBadReplacementIsRefusedAndTheOldCertificateStays() throws IOException {
    String key = "listener.name.refused.ssl.keystore.";
    Path otherSubject = store(authority.issue("CN=other", "localhost", "127.0.0.1"), "subject");
    Path fewerHosts = store(authority.issue("CN=broker", "localhost"), "hosts");

    assertThat(
            List.of(
                set(key + "location", broker.file("missing")),
                set(key + "location", otherSubject),
                set(key + "location", fewerHosts),
                set(key + "password", "hunter2"),
                set("ssl.keystore.location", broker.file("refused"))))
        .allSatisfy(
            failure ->
                assertThat(failure)
                    .isInstanceOf(InvalidRequestException.class)
                    .hasMessageNotContaining("hunter2"));
    assertThat(shown("refused")).isEqualTo(first.certificate());
  }

  @Test
  @Differs("watched-stores")
  void aChangedFileIsTakenUpUnlessItIsBad() throws IOException {
    Files.writeString(broker.file("watched"), "half written");
    broker.assertLogs("WATCHED keeps its old TLS stores", "damaged");
    store(authority.issueExpired("CN=broker", "localhost", "127.0.0.1"), "watched");
    broker.assertLogs("WATCHED keeps its old TLS stores", "expired at");
    assertThat(shown("watched")).isEqualTo(first.certificate());

    Identity second = authority.issueBroker();
    store(second, "watched");

    awaitShown("watched", second);
  }

  @Test
  @Differs("watched-stores")
  void anAuthorityThatIsNoLongerTrustedCannotResumeItsSessions() throws IOException {
    SSLContext old = authority.clientContext(authority.issue("CN=alice"));
    assertServed(old);
    Identity successor = Identity.authority("successor");

    successor.writeTrustStore(broker.file("trust-ca"), "JKS");

    broker.assertLogs("TRUST has read its TLS stores again");
    assertThatThrownBy(() -> assertServed(old)).isInstanceOf(UncheckedIOException.class);
    assertServed(authority.clientContext(successor.issue("CN=alice")));
  }

  @Test
  void passwordsAreDescribedWithoutTheirValues() throws Exception {
    assertThat(set("listener.name.same.ssl.key.password", STORE_PASSWORD)).isNull();

    try (var admin = broker.process.admin()) {
      var options = new DescribeConfigsOptions().includeSynonyms(true);
      var described = admin.describeConfigs(List.of(NODE), options).all().get().get(NODE);

      assertThat(described.get("listener.name.same.ssl.keystore.password").isSensitive()).isTrue();
      assertThat(described.get("listener.name.same.ssl.client.auth").value()).isEqualTo("none");
      for (ConfigEntry entry : described.entries()) {
        assertThat(entry.value()).isNotEqualTo(STORE_PASSWORD);
        assertThat(entry.synonyms()).noneMatch(synonym -> STORE_PASSWORD.equals(synonym.value()));
      }
    }
    assertThat(broker.process.log()).doesNotContain(STORE_PASSWORD);
  }

  private Path store(Identity identity, String name) {
    return identity.writeKeyStore(broker.file(name), "JKS", STORE_PASSWORD);
  }

  private Throwable set(String key, Object value) {
    var change =
        new AlterConfigOp(new ConfigEntry(key, value.toString()), AlterConfigOp.OpType.SET);
    try (var admin = broker.process.admin()) {
      return SecuredBroker.failureOf(
          admin.incrementalAlterConfigs(Map.of(NODE, List.of(change))).all());
    }
  }

  private void awaitShown(String listener, Identity identity) {
    Eventually.holds(() -> assertThat(shown(listener)).isEqualTo(identity.certificate()));
  }

  private Certificate shown(String listener) throws IOException {
    try (var socket = broker.socket(listener, authority.clientContext(null))) {
      return socket.getSession().getPeerCertificates()[0];
    }
  }

  private void assertServed(SSLContext context) throws IOException {
    try (var client = new RawClient(broker.socket("trust", context))) {
      Sasl.assertServed(client);
    }
  }
}
