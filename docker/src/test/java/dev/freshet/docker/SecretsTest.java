package dev.freshet.docker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("engine")
final class SecretsTest {
  private static final String PLAIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required";

  @Test
  void tlsAndLoginsAreSetUpAsForApacheKafka(@TempDir Path folder) throws Exception {
    var secrets = Secrets.in(folder);
    secrets.write("jaas.conf", "KafkaServer { " + PLAIN + " user_app=\"app-secret\"; };");
    secrets.write(
        "client.properties",
        """
        security.protocol=SASL_SSL
        sasl.mechanism=PLAIN
        sasl.jaas.config=%s
        ssl.truststore.type=PEM
        ssl.truststore.location=/etc/kafka/secrets/broker.pem
        """
            .formatted(login("app-secret")));
    Clients clients =
        Clients.ON_9092
            .with("security.protocol", "SASL_SSL")
            .with("sasl.mechanism", "PLAIN")
            .with("ssl.truststore.type", "PEM")
            .with("ssl.truststore.location", secrets.certificate().toString());

    try (var broker =
        Container.run(
            "--publish 127.0.0.1:9092:9092 --volume " + folder + ":/etc/kafka/secrets:ro",
            "KAFKA_ADVERTISED_LISTENERS=SASL_SSL://localhost:9092",
            "KAFKA_SASL_ENABLED_MECHANISMS=PLAIN",
            "KAFKA_SSL_KEYSTORE_FILENAME=broker.p12",
            "KAFKA_SSL_KEYSTORE_CREDENTIALS=password",
            "KAFKA_SSL_KEY_CREDENTIALS=password",
            "KAFKA_SSL_TRUSTSTORE_FILENAME=broker.p12",
            "KAFKA_SSL_TRUSTSTORE_CREDENTIALS=password",
            "KAFKA_OPTS=-Djava.security.auth.login.config=/etc/kafka/secrets/jaas.conf")) {
      broker.awaitHealthy();

      clients.with("sasl.jaas.config", login("app-secret")).roundTrip();
      assertThatThrownBy(() -> clients.with("sasl.jaas.config", login("guess")).send("t", "x"))
          .hasCauseInstanceOf(SaslAuthenticationException.class);
      assertThat(
              broker
                  .sh(
                      "kafka-console-consumer.sh --bootstrap-server localhost:9092 --topic greetings"
                          + " --from-beginning --max-messages 1"
                          + " --consumer.config /etc/kafka/secrets/client.properties")
                  .lines())
          .containsExactlyInAnyOrder("hello", "Processed a total of 1 messages");
      String guessing =
          "sed s/app-secret/guess/ /etc/kafka/secrets/client.properties >/tmp/guess;"
              + " ! kafka-topics --bootstrap-server localhost:9092 --list --command-config /tmp/guess";
      assertThat(broker.sh(guessing)).contains("Cannot connect to localhost:9092", "PLAIN failed");
      assertThat(broker.log() + broker.sh("cat /proc/1/cmdline"))
          .doesNotContain(Secrets.PASSWORD, "app-secret", "Ignoring");
    }
  }

  private static String login(String password) {
    return PLAIN + " username=\"app\" password=\"" + password + "\";";
  }
}
