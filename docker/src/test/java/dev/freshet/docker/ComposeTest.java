package dev.freshet.docker;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("engine")
final class ComposeTest {
  @Test
  void aFileWrittenForApacheKafkaWorks() throws Exception {
    try (var compose = Compose.of("src/test/resources/written-for-kafka.yaml");
        var admin = Clients.ON_9092.admin()) {
      compose.up();

      Container init = compose.service("init");
      assertThat(init.awaitExit()).as(init::log).isZero();
      assertThat(init.log()).isEqualTo("Created topic orders.");
      Clients.ON_9092.expect("orders", "seeded");
      assertThat(admin.describeCluster().clusterId().get()).isEqualTo("4L6g3nShT-eMCtK--X86sw");
    }
  }

  @Test
  void aControllerWithoutABrokerBecomesHealthy() throws Exception {
    try (var compose = Compose.of("src/test/resources/separate-roles.yaml")) {
      compose.up();

      compose.service("broker").awaitHealthy();
      Clients.ON_9092.roundTrip();
      assertThat(compose.service("controller").sh("freshet health")).contains("The controller at");
      assertThat(compose.service("broker").stop()).isZero();
      assertThat(compose.service("controller").stop()).isZero();
    }
  }

  @Test
  void theSingleNodeExampleServesTheHostAndOtherContainers() {
    try (var compose = Compose.of("examples/single/compose.yaml")) {
      compose.up();

      Container app = compose.service("app");
      assertThat(app.awaitExit()).as(app::log).isZero();
      Clients.ON_9092.expect("orders", "hello");
    }
  }

  @Test
  void theClusterExampleOutlivesANodeAndTakesItBack() throws Exception {
    var clients = Clients.at("localhost:9092,localhost:9093,localhost:9094");
    String lagging =
        "kafka-topics.sh --bootstrap-server kafka-2:19092 --describe --topic orders"
            + " --under-replicated-partitions";
    try (var compose = Compose.of("examples/cluster/compose.yaml")) {
      compose.up();
      Container first = compose.service("kafka-1").awaitHealthy();
      Container second = compose.service("kafka-2").awaitHealthy();
      Container third = compose.service("kafka-3").awaitHealthy();
      clients.send("orders", "a", "b", "c", "d");

      first.docker("kill");
      clients.send("orders", "e", "f", "g", "h");
      clients.expect("orders", "a", "b", "c", "d", "e", "f", "g", "h");
      Shell.eventually(() -> assertThat(second.sh(lagging)).hasLineCount(6));

      first.docker("start");
      first.awaitHealthy();
      Shell.eventually(() -> assertThat(second.sh(lagging)).isEmpty());
      assertThat(third.stop()).isZero();
    }
  }
}
