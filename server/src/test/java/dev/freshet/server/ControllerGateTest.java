package dev.freshet.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.freshet.server.config.AccessSettings;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.quorum.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who gets through to a controller whose listener has TLS and whose cluster has an authorizer. */
final class ControllerGateTest {
  private static final String PASSWORD = "secret";
  private static final int PORT = TestCluster.freePort();
  private static final List<Throwable> FATAL = new CopyOnWriteArrayList<>();

  @TempDir static Path stores;
  private static Broker controller;

  @TempDir Path data;

  @BeforeAll
  static void startController() throws Exception {
    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    for (String name : List.of("node", "client", "stranger")) {
      Path file = stores.resolve(name);
      String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
      String options =
          " -J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -alias key -ext san=ip:127.0.0.1";
      var command = new ArrayList<>(List.of(keytool, "-keystore", file.toString()));
      command.addAll(
          List.of(("-storepass " + PASSWORD + " -dname CN=" + name + options).split(" ")));
      assertThat(
              new ProcessBuilder(command)
                  .redirectError(ProcessBuilder.Redirect.DISCARD)
                  .start()
                  .waitFor())
          .isZero();
      if (!name.equals("stranger")) {
        trusted.setCertificateEntry(
            name,
            KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray()).getCertificate("key"));
      }
    }
    try (var out = Files.newOutputStream(stores.resolve("trusted"))) {
      trusted.store(out, PASSWORD.toCharArray());
    }
    Map<String, String> settings = settings(1, "node", stores.resolve("data"));
    settings.put("process.roles", "broker,controller");
    settings.put("listeners", "PLAINTEXT://127.0.0.1:0,C://127.0.0.1:" + PORT);
    settings.put("freshet.quorum.enable", "true");
    controller = Broker.start(BrokerConfig.parse(settings), FATAL::add);
  }

  @AfterAll
  static void stopController() {
    controller.close();
    assertThat(FATAL).isEmpty();
  }

  @Test
  void aSuperUserJoinsByAnyNameOnlyIfHostNamesGoUnchecked() throws Exception {
    Map<String, String> settings = settings(2, "node", data);
    settings.put("controller.quorum.voters", "1@localhost:" + PORT);
    assertKeptOut(settings, "localhost found");

    settings.put("ssl.endpoint.identification.algorithm", "");
    Broker.start(BrokerConfig.parse(settings), FATAL::add).close();
  }

  @Test
  void aTrustedClientIsNoNodeUntilAnAclSaysSo() throws Exception {
    Map<String, String> settings = settings(3, "client", data);
    assertKeptOut(settings, "User:client may not act for the cluster");

    try (Admin admin =
        Admin.create(Map.of("bootstrap.servers", "127.0.0.1:" + controller.address().getPort()))) {
      var cluster = new ResourcePattern(ResourceType.CLUSTER, "kafka-cluster", PatternType.LITERAL);
      var grant =
          new AccessControlEntry(
              "User:client", "*", AclOperation.CLUSTER_ACTION, AclPermissionType.ALLOW);
      admin.createAcls(List.of(new AclBinding(cluster, grant))).all().get();
    }
    Broker.start(BrokerConfig.parse(settings), FATAL::add).close();
  }

  @Test
  void anUntrustedCertificateAndPlaintextGetNothing() throws Exception {
    Map<String, String> settings = settings(4, "stranger", data);
    assertKeptOut(settings, "does not answer (");

    settings.put("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,C:PLAINTEXT");
    assertKeptOut(settings, "does not answer (");
  }

  @Test
  void theAuthoritiesOfTheJvmAreNotTakenForTheClusters() {
    Map<String, String> settings = settings(5, "node", data);
    settings.remove("ssl.truststore.location");
    settings.remove("ssl.truststore.password");

    assertThatThrownBy(() -> Broker.start(BrokerConfig.parse(settings), FATAL::add))
        .hasMessageContainingAll("ssl.truststore.location", "any public certificate");
  }

  /** Lets a node wait for longer and longer, until it has had a call fail. */
  private void assertKeptOut(Map<String, String> settings, String reason) throws Exception {
    BrokerConfig config = BrokerConfig.parse(settings);
    for (int patience = 25; ; patience *= 2) {
      var left = new AtomicInteger(patience);
      Throwable refusal =
          catchThrowable(
              () -> Broker.start(config, () -> left.decrementAndGet() < 0, FATAL::add).close());
      assertThat(refusal).hasMessageStartingWith("Stopped while waiting for a majority");
      if (!refusal.getMessage().contains("no answer yet")
          && !refusal.getMessage().contains("deadline")) {
        assertThat(refusal).hasMessageContaining(reason);
        return;
      }
    }
  }

  private static Map<String, String> settings(int nodeId, String holder, Path folder) {
    var settings = new HashMap<String, String>();
    settings.put("node.id", Integer.toString(nodeId));
    settings.put("process.roles", "broker");
    settings.put("log.dirs", folder.toString());
    settings.put("listeners", "PLAINTEXT://127.0.0.1:0");
    settings.put("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,C:SSL");
    settings.put("controller.listener.names", "C");
    settings.put("controller.quorum.voters", "1@127.0.0.1:" + PORT);
    settings.put("ssl.keystore.location", stores.resolve(holder).toString());
    settings.put("ssl.keystore.password", PASSWORD);
    settings.put("ssl.truststore.location", stores.resolve("trusted").toString());
    settings.put("ssl.truststore.password", PASSWORD);
    settings.put("ssl.principal.mapping.rules", "RULE:CN=(.*)/$1/");
    settings.put("authorizer.class.name", AccessSettings.STANDARD_AUTHORIZER);
    settings.put("super.users", "User:node;User:stranger;User:ANONYMOUS");
    return settings;
  }
}
