package dev.freshet.testkit.guide;

import static dev.freshet.testkit.Clients.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.testkit.Fault;
import dev.freshet.testkit.Freshet;
import dev.freshet.testkit.Node;
import dev.freshet.testkit.User;
import dev.freshet.testkit.junit.FreshetExtension;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExamplesTest {
  @Test
  void start() {
    try (var broker = Freshet.start()) {
      String servers = broker.bootstrapServers(); // 127.0.0.1 and a free port
      assertThat(servers).startsWith("127.0.0.1:");
    }
  }

  @Test
  void cluster() throws Exception {
    try (var cluster = Freshet.builder().nodes(3).topic("orders", 1).start()) {
      send(cluster.clientProperties(), "orders", "before");

      Node leader = cluster.leaderOf("orders", 0);
      leader.crash();
      send(cluster.clientProperties(), "orders", "after");

      leader.restart();
      cluster.moveLeader("orders", 0, leader);
      assertThat(cluster.records("orders")).hasSize(2);
    }
  }

  @Test
  void security() throws Exception {
    User shop = User.named("shop").writes("orders");
    User billing = User.named("billing").reads("orders").joins("billing-*").writes("invoices");

    try (var broker = Freshet.builder().topic("orders", 1).secure(shop, billing).start()) {
      send(broker.clientProperties("shop"), "orders", "tea");
      assertThatThrownBy(() -> send(broker.clientProperties("billing"), "orders", "coffee"))
          .hasCauseInstanceOf(TopicAuthorizationException.class);
    }
  }

  @Nested
  class OnASharedBroker {
    @RegisterExtension
    static final FreshetExtension FRESHET =
        FreshetExtension.perClass(
            Freshet.builder()
                .topic("orders", 3, Map.of("retention.ms", "3600000"))
                .property("auto.create.topics.enable", "false"));

    @BeforeEach
    void startAfresh(Freshet broker) {
      broker.reset();
    }

    @Test
    void faults(Freshet broker) throws Exception {
      Fault fault = broker.requests("Produce").topic("orders").times(1).loseAnswer();
      send(broker.clientProperties(), "orders", "tea");

      assertThat(fault.hits()).isOne();
      assertThat(broker.records("orders")).hasSize(1); // The retry made no duplicate.
    }

    @Test
    void time(Freshet broker) throws Exception {
      send(broker.clientProperties(), "orders", "tea");
      broker.advanceClock(Duration.ofHours(2));

      assertThat(broker.records("orders")).isEmpty();
    }
  }
}
