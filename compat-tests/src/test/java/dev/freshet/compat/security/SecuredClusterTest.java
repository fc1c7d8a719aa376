package dev.freshet.compat.security;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.Port;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Three nodes that reach each other over SASL_SSL, with sessions that are over in four seconds. The
 * plaintext listener is only the harness's window.
 */
@Tag("heavy")
@FreshetOnly // Kafka's first users come from its format step.
class SecuredClusterTest {
  private static final String SECURE = "listener.name.secure.";
  private static final int SESSION_MS = 4000;

  private final Identity authority = Identity.authority("authority");
  private final List<Port> ports = Stream.generate(Port::reserve).limit(3).toList();

  @AutoClose private final IdentityProvider provider = new IdentityProvider();
  @RegisterExtension @AutoClose final ClusterProcess cluster = ClusterProcess.create(3);

  @AfterEach
  void releasePorts() {
    ports.forEach(Port::close);
  }

  @ParameterizedTest
  @ValueSource(strings = {"SCRAM-SHA-512", "PLAIN", "OAUTHBEARER"})
  void replicationAndTransactionsOutlastSessionsAndALeader(String mechanism) throws Exception {
    configure(mechanism);
    cluster.start();
    Topic topic = cluster.createTopic(3, 3, Map.of("min.insync.replicas", "2"));
    assertKeepsACertificateThatPeersTrust();
    var sent = new ArrayList<String>();

    try (var producer = cluster.producer(client(Map.of("transactional.id", "shop")))) {
      producer.initTransactions();
      long endNanos = System.nanoTime() + Duration.ofMillis(2 * SESSION_MS).toNanos();
      for (boolean killed = false; !killed; ) {
        if (System.nanoTime() - endNanos > 0) {
          cluster.awaitInSync();
          assertThat(cluster.logs()).doesNotContain("Failed login", "User:node has expired");
          cluster.node(cluster.leaderOf(topic, 0)).kill();
          killed = true;
        }
        producer.beginTransaction();
        for (int partition = 0; partition < 3; partition++) {
          String value = sent.size() + "x".repeat(40_000);
          sent.add(value);
          producer.send(new ProducerRecord<>(topic.name(), partition, null, value)).get();
        }
        producer.commitTransaction();
      }
    }
    cluster.start().awaitInSync();

    var received = new ArrayList<String>();
    try (var consumer = cluster.consumer(client(Map.of("isolation.level", "read_committed")))) {
      consumer.assign(IntStream.range(0, 3).mapToObj(topic::partition).toList());
      cluster.await(
          () -> {
            consumer.poll(Duration.ofMillis(100)).forEach(record -> received.add(record.value()));
            assertThat(received.size()).isEqualTo(sent.size());
          });
    }
    assertThat(new HashSet<>(received).containsAll(sent)).isTrue();
  }

  private void assertKeepsACertificateThatPeersTrust() {
    var changes = new ArrayList<AlterConfigOp>();
    Identity.authority("other")
        .issueBroker()
        .asKeyStore()
        .forEach(
            (key, text) ->
                changes.add(
                    new AlterConfigOp(
                        new ConfigEntry(SECURE + key, (String) text), AlterConfigOp.OpType.SET)));
    var node = new ConfigResource(ConfigResource.Type.BROKER, "1");
    try (var admin = cluster.admin()) {
      assertThat(
              SecuredBroker.failureOf(admin.incrementalAlterConfigs(Map.of(node, changes)).all()))
          .hasMessageContaining("other nodes would refuse");
    }
  }

  private void configure(String mechanism) {
    for (BrokerProcess node : cluster.nodes()) {
      node.set(
          "listeners",
          "PLAINTEXT://%s,CONTROLLER://%s,SECURE://%s"
              .formatted(node.bootstrap(), node.controllerAddress(), secureAddress(node)));
      authority.issueBroker().asKeyStore().forEach(node::set);
      provider.trustOn(node, "secure");
    }
    authority.asTrustStore().forEach(cluster::set);
    String own = "username=node password=\"node secret\"";
    cluster
        .set("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,CONTROLLER:SSL,SECURE:SASL_SSL")
        .set("inter.broker.listener.name", "SECURE")
        .set("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-512,OAUTHBEARER")
        .set("sasl.mechanism.inter.broker.protocol", mechanism)
        .set("connections.max.reauth.ms", SESSION_MS)
        .set(
            SECURE + "plain.sasl.jaas.config",
            Sasl.module("PLAIN", own + " user_node=\"node secret\""))
        .set(SECURE + "scram-sha-512.sasl.jaas.config", Sasl.module("SCRAM", own))
        .set("sasl.oauthbearer.token.endpoint.url", provider.url("/token"))
        .set("sasl.oauthbearer.client.credentials.client.id", "node")
        .set("sasl.oauthbearer.client.credentials.client.secret", IdentityProvider.CLIENT_SECRET)
        .set(
            "freshet.scram.first.users",
            "SCRAM-SHA-512=[name=node,password=node secret];SCRAM-SHA-512=[name=app,password=a]");
  }

  private String secureAddress(BrokerProcess node) {
    return BrokerProcess.HOST + ":" + ports.get(node.nodeId() - 1).number();
  }

  private Map<String, Object> client(Map<String, ?> more) {
    var all = new HashMap<String, Object>(more);
    all.putAll(Sasl.config("SASL_SSL", "SCRAM-SHA-512", "app", "a"));
    all.put(
        "bootstrap.servers",
        cluster.nodes().stream().map(this::secureAddress).collect(joining(",")));
    return authority.clientConfig(all);
  }
}
