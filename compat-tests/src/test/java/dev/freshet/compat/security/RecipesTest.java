package dev.freshet.compat.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Port;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Follows docs/security.md, and checks whom each recipe lets in. It needs OpenSSL 3. */
@Tag("heavy")
@FreshetOnly
@ResourceLock(IdentityProvider.ALLOWED_URLS)
class RecipesTest {
  @TempDir private Path folder;
  @AutoClose private final Port port = Port.reserve();
  @AutoClose private final IdentityProvider provider = new IdentityProvider();

  @ParameterizedTest
  @CsvSource({
    "TLS, ANONYMOUS",
    "Mutual TLS, alice",
    "PLAIN, alice",
    "Clients of Azure Event Hubs, $ConnectionString",
    "SCRAM, admin",
    "OAUTHBEARER, alice"
  })
  void worksAsWritten(String recipe, String user) throws Exception {
    Finished.run(List.of("bash", "-e"), block("TLS", "sh\n")).assertSuccess();
    System.setProperty(IdentityProvider.ALLOWED_URLS, provider.url("/token"));
    String settings =
        block("TLS", "properties\n# Broker")
            + block(recipe, "properties\n# Broker")
            + "log.dirs=%s\n".formatted(folder.resolve("data"))
            + "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer\n"
            + "super.users=User:"
            + user;
    String file = Files.writeString(folder.resolve("server.properties"), settings).toString();
    var client = new Properties();
    client.load(new StringReader(block("TLS", "properties\n# Client")));
    client.load(new StringReader(block(recipe, "properties\n# Client")));
    String launcher = Checkout.launcher().toString();
    Path log = folder.resolve("log");

    Process broker =
        new ProcessBuilder(launcher, "start", file)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      Eventually.holds(() -> assertThat(log).content().contains("is ready"));
      try (var admin = Admin.create(client)) {
        admin.createTopics(List.of(new NewTopic("orders", 1, (short) 1))).all().get();
      }
      Finished.run(List.of(launcher, "health", file, "--timeout-ms=60000"), "").assertSuccess();
      assertThat(log).content().doesNotContain("Ignoring", "secret");
    } finally {
      broker.destroyForcibly().waitFor();
    }
  }

  /** The first code block under a heading that opens so, moved to this test's folder and ports. */
  private String block(String heading, String opening) throws IOException {
    String page = Files.readString(Checkout.root().resolve("docs/security.md"));
    assertThat(page).contains("# " + heading + "\n");
    int start = page.indexOf("```" + opening, page.indexOf("# " + heading + "\n"));
    return page.substring(page.indexOf('\n', start) + 1, page.indexOf("```", start + 3))
        .replace("/etc/freshet", folder.toString())
        .replace(":9093", ":" + port.number())
        .replace("https://issuer.example/", provider.url("/"));
  }
}
