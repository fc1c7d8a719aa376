package dev.freshet.compat.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.protocol.Errors.SASL_AUTHENTICATION_FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.FreshetOnly;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.jose4j.jwa.AlgorithmConstraints;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.jwt.NumericDate;
import org.jose4j.keys.HmacKey;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.ResourceLock;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ResourceLock(IdentityProvider.ALLOWED_URLS)
class OAuthTest {
  @AutoClose private final IdentityProvider provider = new IdentityProvider();
  @AutoClose private final SecuredBroker broker = new SecuredBroker();

  @BeforeAll
  void start() {
    broker.listener("oauth", "SASL_PLAINTEXT", Map.of("sasl.enabled.mechanisms", "OAUTHBEARER"));
    provider.trustOn(broker.process, "oauth");
    broker.process.start();
  }

  @Test
  void aStockClientGetsATokenAndCarriesRecords() {
    System.setProperty(IdentityProvider.ALLOWED_URLS, provider.url("/token"));

    broker.assertCarriesRecords("oauth", client(IdentityProvider.CLIENT_SECRET), 3);
  }

  @Test
  @FreshetOnly
  void soDoFreshetsOwnTools() {
    health(IdentityProvider.CLIENT_SECRET).assertSuccess();
    assertThat(health("hunter2").failure()).contains("status 401").doesNotContain("hunter2");
  }

  @Test
  void everyClaimIsChecked() {
    assertRefused(claims -> claims.setIssuer("https://other.example"), "iss");
    assertRefused(claims -> claims.setAudience("mail"), "aud");
    assertRefused(claims -> claims.unsetClaim("aud"), "aud");
    assertRefused(claims -> claims.setExpirationTime(in(-60)), "Expired");
    assertRefused(claims -> claims.unsetClaim("exp"), "exp");
    assertRefused(claims -> claims.setNotBefore(in(600)), "before use");
    assertRefused(claims -> claims.unsetClaim("sub"), "names no user");
  }

  @Test
  void onlyTheProvidersSignatureCounts() {
    assertRefused(signed(token -> token.setKey(IdentityProvider.newKey().getPrivateKey())));
    assertRefused(
        signed(
            token -> {
              token.setAlgorithmHeaderValue("HS256");
              token.setKey(new HmacKey(provider.keyId().repeat(8).getBytes(UTF_8)));
            }));
    assertRefused(
        signed(
            token -> {
              token.setAlgorithmConstraints(AlgorithmConstraints.NO_CONSTRAINTS);
              token.setAlgorithmHeaderValue("none");
              token.setKey(null);
            }));
    assertRefused("no.token.here");
    broker.assertLogs("Failed login", "fits the token's signature");
    broker.assertLogs("Failed login", "unsigned");
  }

  @Test
  void aSessionEndsWithItsToken() {
    try (var client = broker.connect("oauth")) {
      String token = provider.token("alice", claims -> claims.setExpirationTime(in(2)));
      long lifetimeMs = Sasl.begin(client, "OAUTHBEARER", Sasl.bearer(token)).sessionLifetimeMs();

      // On a machine that stalls for two seconds, the token is accepted within the clock skew.
      assertThat(lifetimeMs).isBetween(1L, 30_000L);
      assertThat(client.staysSilentFor(Duration.ofMillis(lifetimeMs + 50))).isTrue();
      Sasl.assertNotServed(client);
    }
  }

  @Test
  @Differs("key-rotation")
  void theFirstTokenOfANewKeyIsAcceptedAndTheOldKeyIsDropped() {
    String old = provider.token("alice");
    assertAccepted(old);

    provider.rotate();

    assertAccepted(provider.token("alice"));
    assertRefused(old);
  }

  private Map<String, Object> client(String secret) {
    return Map.of(
        "security.protocol", "SASL_PLAINTEXT",
        "sasl.mechanism", "OAUTHBEARER",
        "sasl.jaas.config", Sasl.module("OAUTHBEARER", ""),
        "sasl.login.callback.handler.class",
            "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler",
        "sasl.oauthbearer.token.endpoint.url", provider.url("/token"),
        "sasl.oauthbearer.client.credentials.client.id", "alice",
        "sasl.oauthbearer.client.credentials.client.secret", secret);
  }

  private Finished health(String secret) {
    return Finished.freshet(
        "health",
        "--timeout-ms=60000",
        "--bootstrap-server=" + broker.address("oauth"),
        "--command-config=" + broker.clientFile(client(secret)));
  }

  private String signed(Consumer<JsonWebSignature> signing) {
    return provider.token("alice", claims -> {}, signing);
  }

  private static NumericDate in(int seconds) {
    return NumericDate.fromMilliseconds(System.currentTimeMillis() + seconds * 1000L);
  }

  private void assertAccepted(String token) {
    try (var client = broker.connect("oauth")) {
      assertThat(Sasl.text(Sasl.begin(client, "OAUTHBEARER", Sasl.bearer(token)))).isEmpty();
      Sasl.assertServed(client);
    }
  }

  private void assertRefused(Consumer<JwtClaims> change, String logged) {
    assertRefused(provider.token("alice", change));
    broker.assertLogs("Failed login", logged);
  }

  private void assertRefused(String token) {
    try (var client = broker.connect("oauth")) {
      assertThat(Sasl.text(Sasl.begin(client, "OAUTHBEARER", Sasl.bearer(token))))
          .contains("invalid_token");
      assertThat(Sasl.send(client, "\1").errorCode()).isEqualTo(SASL_AUTHENTICATION_FAILED.code());
      assertThat(client.isClosedByBroker()).isTrue();
    }
    if (broker.process.kind() == BrokerKind.FRESHET) {
      assertThat(broker.process.log()).doesNotContain(token);
    }
  }
}
