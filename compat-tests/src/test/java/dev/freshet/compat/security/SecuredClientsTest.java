package dev.freshet.compat.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Checkout;
import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients in other languages, which compat-tests/clients/run secures as its environment says. */
@Tag("clients")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SecuredClientsTest {
  private static final String SECRET = "Endpoint=sb://shop.example/;SharedAccessKey=a+b/c==";

  @AutoClose private final IdentityProvider provider = new IdentityProvider();
  @AutoClose private final SecuredBroker broker = new SecuredBroker();

  @BeforeAll
  void start() throws IOException {
    Identity authority = Identity.authority("authority");
    Identity alice = authority.issue("CN=alice");
    Files.writeString(broker.file("ca.pem"), authority.certificatePem());
    Files.writeString(broker.file("alice.pem"), alice.keyPem() + alice.certificatePem());
    authority.issueBroker().asKeyStore().forEach(broker.process::set);
    broker
        .listener("mutual", "SSL", authority.asTrustStore(), Map.of("ssl.client.auth", "required"))
        .listener(
            "sasl",
            "SASL_SSL",
            Map.of(
                "sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
                "plain.sasl.jaas.config",
                    Sasl.module("PLAIN", "user_$ConnectionString=\"" + SECRET + "\""),
                "scram-sha-256.sasl.jaas.config", Sasl.module("SCRAM", ""),
                "scram-sha-512.sasl.jaas.config", Sasl.module("SCRAM", "")));
    provider.trustOn(broker.process, "sasl");
    broker.process.start();
    Sasl.setScramPassword(broker.process, "SCRAM-SHA-256", "alice", SECRET);
    Sasl.setScramPassword(broker.process, "SCRAM-SHA-512", "alice", SECRET);
  }

  @ParameterizedTest
  @ValueSource(strings = {"kcat", "kafka-python", "kafkajs"})
  void showsACertificate(String client) {
    assertCarriesARecord(client, "mutual", List.of("CLIENT_KEY=" + broker.file("alice.pem")));
  }

  @ParameterizedTest
  @CsvSource({
    "kcat, PLAIN",
    "kafka-python, PLAIN",
    "kafka-python, SCRAM-SHA-256",
    "kafka-python, SCRAM-SHA-512",
    "kafka-python, OAUTHBEARER",
    "kafkajs, PLAIN",
    "kafkajs, SCRAM-SHA-256",
    "kafkajs, SCRAM-SHA-512",
    "kafkajs, OAUTHBEARER"
  })
  void logsIn(String client, String mechanism) {
    String secret = mechanism.equals("OAUTHBEARER") ? provider.token("alice") : SECRET;

    assertCarriesARecord(client, "sasl", login(mechanism, secret));
  }

  /** S2. */
  @ParameterizedTest
  @ValueSource(strings = {"SCRAM-SHA-256", "SCRAM-SHA-512"})
  @Differs("scram-nonce")
  void debiansLibrdkafkaLogsInWithScram(String mechanism) {
    assertCarriesARecord("kcat", "sasl", login(mechanism, SECRET));
  }

  @ParameterizedTest
  @ValueSource(strings = {"PLAIN", "SCRAM-SHA-512"})
  void aWrongPasswordIsReported(String mechanism) {
    var words = List.of("kafkajs", "produce", broker.address("sasl"), "unused", "none");

    assertThat(run(login(mechanism, "hunter2"), words, "key\tvalue\n").failure())
        .containsIgnoringCase("authentication failed");
  }

  private static List<String> login(String mechanism, String secret) {
    String user = mechanism.equals("PLAIN") ? "$ConnectionString" : "alice";
    return List.of(
        "CLIENT_MECHANISM=" + mechanism, "CLIENT_USER=" + user, "CLIENT_SECRET=" + secret);
  }

  private void assertCarriesARecord(String client, String listener, List<String> environment) {
    String topic = broker.process.createTopic(1).name();
    String address = broker.address(listener);
    String value = "x".repeat(100_000); // Enough to be sent from its file.

    run(environment, List.of(client, "produce", address, topic, "none"), "key\t" + value + "\n")
        .assertSuccess();

    var consume = List.of(client, "consume", address, topic, Names.unique("group"), "1");
    assertThat(run(environment, consume, "").lines())
        .containsExactly("0\t0\tkey\t" + value + "\tcodec=none");
  }

  private Finished run(List<String> environment, List<String> words, String input) {
    var command = new ArrayList<>(List.of("env", "CLIENT_AUTHORITY=" + broker.file("ca.pem")));
    command.addAll(environment);
    command.add(Checkout.root().resolve("compat-tests/clients/run").toString());
    command.addAll(words);
    return Finished.run(command, input);
  }
}
