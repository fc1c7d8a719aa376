package dev.freshet.testkit;

import static dev.freshet.testkit.Clients.send;
import static dev.freshet.testkit.Clients.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LifecycleTest {
  @Test
  void theBuildersTopicsAndPropertiesAreInForce() throws Exception {
    var builder =
        Freshet.builder()
            .topic("prices", 3, Map.of("cleanup.policy", "compact"))
            .property("message.max.bytes", "4711");
    try (var broker = builder.start();
        var admin = Admin.create(broker.clientProperties())) {
      var topic = admin.describeTopics(List.of("prices")).allTopicNames().get().get("prices");
      var resource = new ConfigResource(ConfigResource.Type.TOPIC, "prices");
      var configs = admin.describeConfigs(List.of(resource)).all().get().get(resource);

      assertThat(broker.bootstrapServers()).isEqualTo("127.0.0.1:" + broker.node(1).port());
      assertThat(topic.partitions()).hasSize(3);
      assertThat(configs.get("cleanup.policy").value()).isEqualTo("compact");
      assertThat(configs.get("max.message.bytes").value()).isEqualTo("4711");
    }
  }

  @Test
  void aClientCarriesOnAfterAStopAndARestart() throws Exception {
    try (var broker = Freshet.start();
        var producer = Clients.producer(broker.clientProperties())) {
      producer.send(new ProducerRecord<>("orders", "before")).get();

      broker.stop();
      assertThatThrownBy(
              () -> new Socket(InetAddress.getLoopbackAddress(), broker.node(1).port()).close())
          .isInstanceOf(ConnectException.class);
      broker.restart();

      producer.send(new ProducerRecord<>("orders", "after")).get();
      assertThat(stored(broker, "orders")).containsExactly("before", "after");
    }
  }

  @Test
  void aDataFolderOutlivesItsBroker(@TempDir Path parent) throws Exception {
    var builder = Freshet.builder().dataFolder(parent.resolve("my data")).topic("orders", 1);
    try (var first = builder.start()) {
      send(first.clientProperties(), "orders", "kept");
    }

    try (var second = builder.start()) {
      assertThat(stored(second, "orders")).containsExactly("kept");
    }
  }

  @Test
  void aCrashWritesNothingMoreAndLosesNothing(@TempDir Path folder) throws Exception {
    try (var broker = Freshet.builder().dataFolder(folder).start()) {
      send(broker.clientProperties(), "orders", "a");
      Map<Path, Long> before = sizesIn(folder);

      broker.node(1).crash();
      assertThat(broker.node(1).isRunning()).isFalse();
      assertThat(sizesIn(folder)).isEqualTo(before);

      broker.node(1).restart();
      send(broker.clientProperties(), "orders", "b");
      assertThat(stored(broker, "orders")).containsExactly("a", "b");
      broker.stop();
      assertThat(sizesIn(folder))
          .as("a clean stop adds checkpoints")
          .hasSizeGreaterThan(before.size());
    }
  }

  @Test
  void aFolderThatWasMadeWithoutControlsOpensOnlyWithoutThem(@TempDir Path folder) {
    var plain = Freshet.builder().dataFolder(folder).property("freshet.controls", "false");
    try (var broker = plain.start()) {
      assertThatIllegalStateException()
          .isThrownBy(broker::reset)
          .withMessageContaining("freshet.controls");
    }

    assertThatIllegalStateException()
        .isThrownBy(Freshet.builder().dataFolder(folder)::start)
        .withMessageContaining("freshet.controls");
  }

  @Test
  void aChosenPortIsUsedUnlessItIsTaken() {
    try (var other = Freshet.start()) {
      int port = other.node(1).port();
      var builder = Freshet.builder().port(port);
      assertThatIllegalStateException()
          .isThrownBy(builder::start)
          .withMessageContaining(port + ": the port is in use");

      other.stop();
      try (var broker = builder.start()) {
        assertThat(broker.bootstrapServers()).isEqualTo("127.0.0.1:" + port);
      }
    }
  }

  @Test
  void listenersOfTheCallersKeepTheirFreePorts() throws Exception {
    try (var broker = Freshet.builder().property("listeners", "PLAINTEXT://localhost:0").start()) {
      Map<String, Object> client = broker.clientProperties();
      broker.restart();

      send(client, "orders", "a");
      assertThat(broker.bootstrapServers()).matches("localhost:[1-9]\\d+");
    }
  }

  @Test
  void mistakesAreNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(Freshet.builder().property("num.partitions", "many")::start)
        .withMessageContaining("num.partitions");
    assertThatIllegalArgumentException()
        .isThrownBy(Freshet.builder().topic("no blanks", 1)::start)
        .withMessageContaining("no blanks");
    assertThatIllegalArgumentException().isThrownBy(() -> Freshet.builder().nodes(0));
    try (var broker = Freshet.builder().topic("orders", 1).start()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> broker.createTopic("orders", 1))
          .withMessageContaining("already exists");
      assertThatIllegalArgumentException().isThrownBy(() -> broker.node(2));
      assertThatIllegalArgumentException().isThrownBy(() -> broker.leaderOf("orders", 1));
      assertThatIllegalStateException().isThrownBy(() -> broker.clientProperties("alice"));
    }
  }

  @Test
  void aClosedBrokerStaysClosed() {
    var broker = Freshet.start();
    broker.close();
    broker.close();

    assertThatIllegalStateException().isThrownBy(broker::restart).withMessageContaining("closed");
    assertThatIllegalStateException().isThrownBy(broker.node(1)::restart);
    assertThatIllegalStateException().isThrownBy(() -> broker.records("orders"));
  }

  @Test
  void anInterruptedTestEndsItsWaitAndHarmsNoFile() throws Exception {
    try (var broker = Freshet.start()) {
      send(broker.clientProperties(), "orders", "a");

      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> broker.awaitRecords("orders", 2, Duration.ofDays(1)))
          .isInstanceOf(AssertionError.class);
      broker.restart();

      assertThat(Thread.interrupted()).isTrue();
      assertThat(stored(broker, "orders")).containsExactly("a");
    }
  }

  @Test
  void closingEndsAWaitOnAnotherThread() {
    var broker = Freshet.start();
    var wait = new FutureTask<>(() -> broker.awaitRecords("orders", 1, Duration.ofDays(1)));
    var waiter = new Thread(wait);
    waiter.start();
    await().atMost(Duration.ofMinutes(1)).until(() -> waiter.getState() == Thread.State.WAITING);

    broker.close();

    assertThatThrownBy(wait::get).hasCauseInstanceOf(AssertionError.class);
  }

  @Test
  void anInternalErrorEndsTheNodeAndIsThrownByClose() {
    var earlier = Thread.getAllStackTraces().keySet();
    var broker = Freshet.start();
    Thread worker =
        Thread.getAllStackTraces().keySet().stream()
            .filter(
                thread -> thread.getName().startsWith("freshet-io") && !earlier.contains(thread))
            .findAny()
            .orElseThrow();
    var bug = new AssertionError("a broken invariant");

    worker.getUncaughtExceptionHandler().uncaughtException(worker, bug);

    await().atMost(Duration.ofMinutes(1)).until(() -> !broker.node(1).isRunning());
    assertThatIllegalStateException().isThrownBy(broker::close).withCause(bug);
  }

  private static Map<Path, Long> sizesIn(Path folder) throws IOException {
    var sizes = new TreeMap<Path, Long>();
    try (var files = Files.walk(folder)) {
      files.forEach(file -> sizes.put(file, file.toFile().length()));
    }
    return sizes;
  }
}
