package dev.freshet.docker;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.testcontainers.containers.Network;
import org.testcontainers.kafka.ConfluentKafkaContainer;
import org.testcontainers.kafka.KafkaContainer;
import org.testcontainers.utility.DockerImageName;

/** Testcontainers' stock modules, with nothing changed but the image's name. */
@Tag("engine")
final class TestcontainersTest {
  private static final DockerImageName IMAGE = DockerImageName.parse(Container.IMAGE);

  @Test
  void kafkaContainer() throws Exception {
    try (var network = Network.newNetwork();
        var kafka =
            new KafkaContainer(IMAGE.asCompatibleSubstituteFor("apache/kafka"))
                .withNetwork(network)
                .withListener("kafka:19092")) {
      kafka.start();

      Clients.at(kafka.getBootstrapServers()).roundTrip();
      String neighbour = "docker run --rm --network " + network.getId() + " " + Container.IMAGE;
      String consume =
          " kafka-console-consumer --bootstrap-server kafka:19092 --topic greetings"
              + " --from-beginning --max-messages 1";
      assertThat(Shell.run(neighbour + consume).succeeded().lines()).contains("hello");
    }
  }

  @Test
  void confluentKafkaContainer() throws Exception {
    try (var kafka =
        new ConfluentKafkaContainer(IMAGE.asCompatibleSubstituteFor("confluentinc/cp-kafka"))) {
      kafka.start();

      Clients.at(kafka.getBootstrapServers()).roundTrip();
    }
  }

  @Test
  void nodeModule() {
    assertThat(Shell.run("node node/round-trip.js").succeeded()).endsWith("hello from node");
  }

  @Test
  void nodeModuleWithItsSaslListener(@TempDir Path folder) throws IOException {
    var secrets = Secrets.in(folder);

    Shell.Result result =
        Shell.run(
            "node node/round-trip.js",
            secrets.store().toString(),
            Secrets.PASSWORD,
            secrets.certificate().toString());

    assertThat(result.succeeded()).endsWith("hello from node");
  }
}
