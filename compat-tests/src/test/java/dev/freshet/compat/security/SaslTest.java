package dev.freshet.compat.security;

import static dev.freshet.compat.security.Sasl.SCRAM;
import static org.apache.kafka.common.protocol.Errors.ILLEGAL_SASL_STATE;
import static org.apache.kafka.common.protocol.Errors.SASL_AUTHENTICATION_FAILED;
import static org.apache.kafka.common.protocol.Errors.UNSUPPORTED_SASL_MECHANISM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.RawClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SaslTest {
  private static final String SECRET = "correct horse=b,a;ttery";
  private static final String CONNECTION_STRING =
      "Endpoint=sb://shop.example/;SharedAccessKeyName=Send;SharedAccessKey=a+b/c==";
  private static final int DELAY_MS = 200;
  private static final int SESSION_MS = 3000;

  private final Identity authority = Identity.authority("authority");

  @AutoClose private final SecuredBroker broker = new SecuredBroker();

  @BeforeAll
  void start() throws IOException {
    String users = "user_alice=\"%s\" user_bob=\"b\"".formatted(SECRET);
    String hub = "user_$ConnectionString=\"" + CONNECTION_STRING + "\"";
    Files.writeString(
        broker.file("jaas"),
        "KafkaServer {\n %s\n %s\n};\nhub.KafkaServer { %s };"
            .formatted(
                Sasl.module("PLAIN", users), Sasl.module(SCRAM, ""), Sasl.module("PLAIN", hub)));
    broker
        .listener("sasl", "SASL_PLAINTEXT")
        .listener(
            "hub",
            "SASL_SSL",
            authority.issueBroker().asKeyStore(),
            Map.of("sasl.enabled.mechanisms", "PLAIN"))
        .listener(
            "brief",
            "SASL_PLAINTEXT",
            Map.of(
                "connections.max.reauth.ms",
                SESSION_MS,
                "plain.sasl.jaas.config",
                Sasl.module("PLAIN", "user_carol=c user_dave=d")))
        .listener("strict", "SASL_PLAINTEXT", Map.of("freshet.login.timeout.ms", 300))
        .process
        .set("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512")
        .set("ssl.client.auth", "required") // Without a prefix, it is not for SASL_SSL.
        .set("connection.failed.authentication.delay.ms", DELAY_MS)
        .environment(
            "JAVA_TOOL_OPTIONS", "-Djava.security.auth.login.config=" + broker.file("jaas"))
        .start();
    Sasl.setScramPassword(broker.process, "SCRAM-SHA-512", "alice", SECRET);
    Sasl.setScramPassword(broker.process, SCRAM, "alice", SECRET);
    Eventually.holds(
        () -> {
          try (var client = broker.connect("sasl")) {
            assertThat(Sasl.scram(client, "alice", SECRET).errorCode()).isZero();
          } catch (IndexOutOfBoundsException refusedAtOnce) {
            throw new AssertionError("Kafka has not learned of the user yet", refusedAtOnce);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"})
  void onlyTheRightPasswordLetsAStockClientIn(String mechanism) {
    broker.assertCarriesRecords(
        "sasl", Sasl.config("SASL_PLAINTEXT", mechanism, "alice", SECRET), 3);

    assertThat(
            broker.failureOf("sasl", Sasl.config("SASL_PLAINTEXT", mechanism, "alice", "hunter2")))
        .isInstanceOf(SaslAuthenticationException.class);
    broker.assertLogs("Failed login", "wrong password for the user alice (" + mechanism + ")");
    assertThat(broker.process.log()).doesNotContain("hunter2", SECRET);
  }

  @Test
  void aClientOfEventHubsChangesOnlyItsAddressAndSecret() {
    var login = Sasl.config("SASL_SSL", "PLAIN", "$ConnectionString", CONNECTION_STRING);

    broker.assertCarriesRecords("hub", authority.clientConfig(login), 3);
  }

  @Test
  void inlineUsersReplaceThoseOfTheFile() {
    try (var client = broker.connect("brief")) {
      assertThat(Sasl.plain(client, "bob", "b").errorCode())
          .isEqualTo(SASL_AUTHENTICATION_FAILED.code());
    }
  }

  /** S1. */
  @Test
  void beforeALoginOnlyApiVersionsIsAnswered() {
    try (var client = broker.connect("sasl")) {
      ApiVersionsResponseData versions = client.call(new ApiVersionsRequestData(), 0);
      assertThat(versions.apiKeys().find((short) 36)).isNotNull();

      Sasl.assertNotServed(client);
    }
  }

  @Test
  void aRequestBehindAFailedLoginIsNotServed() {
    try (var client = broker.connect("sasl")) {
      Sasl.handshake(client, "PLAIN", 1);
      var wrong = new SaslAuthenticateRequestData().setAuthBytes(new byte[] {0, 'b', 0, 'x'});
      byte[] login = client.frame(wrong, 1);
      byte[] request = client.frame(new MetadataRequestData(), 12);
      client.write(
          ByteBuffer.allocate(login.length + request.length).put(login).put(request).array());

      assertThatThrownBy(
              () -> {
                client.readFrame();
                client.readFrame();
              })
          .isInstanceOf(UncheckedIOException.class);
    }
  }

  /** S1. */
  @Test
  void afterHandshakeVersionZeroTokensHaveNoHeader() {
    try (var plain = broker.connect("sasl");
        var scram = broker.connect("sasl");
        var wrong = broker.connect("sasl")) {
      Sasl.handshake(plain, "PLAIN", 0);
      assertThat(Sasl.sendBare(plain, "\0bob\0b")).isEmpty();
      Sasl.assertServed(plain);

      Sasl.handshake(scram, SCRAM, 0);
      String challenge = Sasl.sendBare(scram, "n,,n=alice,r=abc");
      assertThat(Sasl.sendBare(scram, Sasl.scramProof("n=alice,r=abc", challenge, "", SECRET)))
          .startsWith("v=");
      Sasl.assertServed(scram);

      Sasl.handshake(wrong, "PLAIN", 0);
      Sasl.writeBare(wrong, "\0bob\0x");
      assertThat(wrong.isClosedByBroker()).isTrue();
    }
  }

  /** S2. */
  @Test
  void theScramNonceMustBeTheBrokers() {
    assertThat(scramErrorWith("other")).isEqualTo(SASL_AUTHENTICATION_FAILED.code());
    assertThat(scramErrorWith("abcabc")).isEqualTo(SASL_AUTHENTICATION_FAILED.code());
  }

  @Test
  @Differs("scram-nonce")
  void butMayFollowTheClientsOwnAsInOlderLibrdkafka() {
    assertThat(scramErrorWith("abc")).isZero();
  }

  private short scramErrorWith(String beforeNonce) {
    try (var client = broker.connect("sasl")) {
      String challenge = Sasl.text(Sasl.begin(client, SCRAM, "n,,n=alice,r=abc"));
      return Sasl.send(client, Sasl.scramProof("n=alice,r=abc", challenge, beforeNonce, SECRET))
          .errorCode();
    }
  }

  @Test
  @Differs("scram-unknown-user")
  void anUnknownScramUserLooksLikeOneWithAnotherPassword() {
    assertThat(saltOf("nobody")).isEqualTo(saltOf("nobody")).isNotEqualTo(saltOf("nobody2"));
    try (var unknown = broker.connect("sasl");
        var known = broker.connect("sasl")) {
      assertThat(Sasl.scram(unknown, "nobody", "x")).isEqualTo(Sasl.scram(known, "alice", "x"));
    }
  }

  private String saltOf(String user) {
    try (var client = broker.connect("sasl")) {
      String challenge = Sasl.text(Sasl.begin(client, SCRAM, "n,,n=" + user + ",r=abc"));
      return challenge.substring(challenge.indexOf(",s="));
    }
  }

  @Test
  void aFailureIsDelayedAndLoggedAsText() {
    try (var unknown = broker.connect("sasl");
        var known = broker.connect("sasl")) {
      long startNanos = System.nanoTime();
      var answer = Sasl.plain(unknown, "eve\nFORGED\u202e", "x");

      // Kafka rounds to milliseconds.
      assertThat(Duration.ofNanos(System.nanoTime() - startNanos).toMillis())
          .isGreaterThanOrEqualTo(DELAY_MS - 1);
      assertThat(answer).isEqualTo(Sasl.plain(known, "alice", "x"));
      assertThat(unknown.isClosedByBroker()).isTrue();
    }
    broker.assertLogs("unknown user eve\\u000aFORGED\\u202e");
  }

  @Test
  void nobodyActsAsAnother() {
    try (var client = broker.connect("sasl")) {
      assertThat(Sasl.begin(client, "PLAIN", "alice\0bob\0b").errorCode())
          .isEqualTo(SASL_AUTHENTICATION_FAILED.code());
    }
  }

  @Test
  void kerberosAndDelegationTokensAreRefusedByName() {
    try (var kerberos = broker.connect("sasl");
        var token = broker.connect("sasl")) {
      var offer = Sasl.handshake(kerberos, "GSSAPI", 1);
      assertThat(offer.errorCode()).isEqualTo(UNSUPPORTED_SASL_MECHANISM.code());
      assertThat(offer.mechanisms()).containsExactlyInAnyOrder("PLAIN", SCRAM, "SCRAM-SHA-512");
      assertThat(kerberos.isClosedByBroker()).isTrue();

      assertThat(Sasl.begin(token, SCRAM, "n,,n=id,r=abc,tokenauth=true").errorCode())
          .isEqualTo(SASL_AUTHENTICATION_FAILED.code());
    }
    broker.assertLogs("Failed login", "Kerberos");
    broker.assertLogs("Failed login", "delegation tokens");
  }

  @Test
  void aLoginWhereNoneIsDueIsAnIllegalState() {
    try (var open = broker.process.connect();
        var loggedIn = broker.connect("sasl")) {
      assertThat(Sasl.plain(loggedIn, "bob", "b").sessionLifetimeMs()).isZero();

      for (RawClient client : List.of(open, loggedIn)) {
        assertThat(Sasl.handshake(client, "PLAIN", 1).errorCode())
            .isEqualTo(ILLEGAL_SASL_STATE.code());
        assertThat(Sasl.send(client, "\0alice\0" + SECRET).errorCode())
            .isEqualTo(ILLEGAL_SASL_STATE.code());
        Sasl.assertServed(client);
      }
    }
  }

  /** S3. */
  @Test
  void anExpiredSessionIsClosedOnUseUnlessItsOwnUserLogsInAgain() {
    try (var same = broker.connect("brief");
        var other = broker.connect("brief");
        var late = broker.connect("brief")) {
      for (RawClient client : List.of(same, other, late)) {
        assertThat(Sasl.plain(client, "carol", "c").sessionLifetimeMs()).isEqualTo(SESSION_MS);
      }
      assertThat(late.staysSilentFor(Duration.ofMillis(SESSION_MS + 50))).isTrue();

      Sasl.assertNotServed(late);
      assertThat(Sasl.plain(other, "dave", "d").errorCode())
          .isEqualTo(SASL_AUTHENTICATION_FAILED.code());
      assertThat(other.isClosedByBroker()).isTrue();
      assertThat(Sasl.plain(same, "carol", "c").errorCode()).isZero();
      Sasl.assertServed(same);
    }
  }

  @Test
  void aStockClientRenewsItsSession() {
    var config = broker.clientConfig("brief", Sasl.config("SASL_PLAINTEXT", "PLAIN", "carol", "c"));
    try (var admin = Admin.create(config)) {
      Eventually.holds(
          () -> {
            assertThat(SecuredBroker.failureOf(admin.listTopics().names())).isNull();
            assertThat(admin.metrics().values())
                .anyMatch(
                    metric ->
                        metric.metricName().name().equals("successful-reauthentication-total")
                            && (double) metric.metricValue() > 0);
          });
    }
  }

  @Test
  void aLargeFrameMustWaitForTheLogin() {
    try (var client = broker.connect("sasl")) {
      client.write(ByteBuffer.allocate(4).putInt(600_000).array());

      assertThat(client.isClosedByBroker()).isTrue();
    }
  }

  @Test
  @Differs("login-timeout")
  void aConnectionThatNeverLogsInIsClosed() {
    try (var client = broker.connect("strict")) {
      assertThat(client.isClosedByBroker()).isTrue();
    }
    broker.assertLogs("STRICT", "has not logged in within freshet.login.timeout.ms");
  }

  @Test
  @FreshetOnly
  void freshetsOwnToolsLogIn() {
    String topic = broker.process.createTopic(1).name();

    assertThat(listTopics("SCRAM-SHA-512", SECRET).lines()).contains(topic);
    assertThat(listTopics("PLAIN", "hunter2").failure())
        .contains("Cannot connect to", "the user or the password is wrong")
        .doesNotContain("hunter2");
  }

  private Finished listTopics(String mechanism, String password) {
    var file = broker.clientFile(Sasl.config("SASL_PLAINTEXT", mechanism, "alice", password));
    return Finished.freshet(
        "topics",
        "--list",
        "--bootstrap-server=" + broker.address("sasl"),
        "--command-config=" + file);
  }
}
