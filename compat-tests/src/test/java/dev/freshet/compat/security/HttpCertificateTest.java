package dev.freshet.compat.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Port;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** HTTP inherits a trust store that is wider than the one of the listener for clients. */
@FreshetOnly
class HttpCertificateTest {
  private final Identity clients = Identity.authority("clients");
  private final Identity strangers = Identity.authority("strangers");
  @AutoClose private final Port port = Port.reserve();
  @AutoClose private final SecuredBroker broker = new SecuredBroker();

  @Test
  void aCertificateCountsOnlyAsItDoesOnTheKafkaListener() throws Exception {
    broker.listener(
        "ssl",
        "SSL",
        clients.asTrustStore(),
        Map.of("ssl.principal.mapping.rules", "RULE:^CN=(.*),O=shop$/$1/"));
    start();

    assertThat(statusWith(clients.issue("CN=alice,O=shop"))).isEqualTo(200);
    assertThat(statusWith(strangers.issue("CN=alice,O=shop"))).isEqualTo(401);
    assertThat(statusWith(clients.issue("CN=alice,O=other"))).isEqualTo(401);
    assertThat(statusWith(null)).isEqualTo(401);
  }

  @Test
  void aPasswordNeedsTheCertificateThatItNeedsOnTheKafkaListener() throws Exception {
    broker.listener(
        "both",
        "SASL_SSL",
        clients.asTrustStore(),
        Map.of(
            "ssl.client.auth",
            "required",
            "sasl.enabled.mechanisms",
            "PLAIN",
            "plain.sasl.jaas.config",
            Sasl.module("PLAIN", "user_bob=secret")));
    start();
    String[] bob = {
      "Authorization", "Basic " + Base64.getEncoder().encodeToString("bob:secret".getBytes(UTF_8))
    };

    assertThat(statusWith(clients.issue("CN=bob"), bob)).isEqualTo(200);
    assertThat(statusWith(clients.issue("CN=bob"))).isEqualTo(401);
    assertThat(statusWith(strangers.issue("CN=bob"), bob)).isEqualTo(401);
    assertThat(statusWith(null, bob)).isEqualTo(401);
  }

  private void start() {
    clients.issueBroker().asKeyStore().forEach(broker.process::set);
    broker
        .process
        .set("ssl.truststore.type", "PEM")
        .set("ssl.truststore.certificates", clients.certificatePem() + strangers.certificatePem())
        .set("ssl.client.auth", "required")
        .set("listener.name.http.ssl.client.auth", "requested")
        .set("freshet.controls", true)
        .set("freshet.http.listener", "https://127.0.0.1:" + port.number())
        .start();
  }

  private int statusWith(Identity own, String... header) throws Exception {
    var url = URI.create("https://127.0.0.1:" + port.number() + "/controls/clock");
    var request = HttpRequest.newBuilder(url);
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .sslContext(clients.clientContext(own))
        .build()
        .send(
            (header.length == 0 ? request : request.headers(header)).build(),
            HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }
}
