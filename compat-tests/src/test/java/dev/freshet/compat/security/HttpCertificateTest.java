package dev.freshet.compat.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Port;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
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

    assertThat(statusWith(clients.issue("CN=alice,O=shop"))).isEqualTo(200);
    assertThat(statusWith(strangers.issue("CN=alice,O=shop"))).isEqualTo(401);
    assertThat(statusWith(clients.issue("CN=alice,O=other"))).isEqualTo(401);
    assertThat(statusWith(null)).isEqualTo(401);
  }

  private int statusWith(Identity own) throws Exception {
    var url = URI.create("https://127.0.0.1:" + port.number() + "/controls/clock");
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .sslContext(clients.clientContext(own))
        .build()
        .send(HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }
}
