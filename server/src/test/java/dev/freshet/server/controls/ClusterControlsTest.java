package dev.freshet.server.controls;

import static dev.freshet.server.controls.Lab.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.server.Broker;
import dev.freshet.server.Surroundings;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.http.RawHttp;
import dev.freshet.server.runtime.Links;
import dev.freshet.server.runtime.SystemClock;
import dev.freshet.storage.disk.LocalDisk;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two brokers, of which the first is also the controller. Each leads one partition of a topic. */
final class ClusterControlsTest {
  @TempDir Path folder;

  private final SystemClock clock = new SystemClock();
  private final List<Throwable> fatal = new CopyOnWriteArrayList<>();
  private final List<Broker> brokers = new ArrayList<>();
  private Admin admin;
  private KafkaProducer<String, String> producer;

  private void start(Supplier<Controls> controls, String cleanupPolicy) throws Exception {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    for (int id = 1; id <= 2; id++) {
      BrokerConfig config =
          Lab.config(
              folder.resolve("node" + id),
              "node.id=" + id,
              "process.roles=" + (id == 1 ? "broker,controller" : "broker"),
              "listeners=PLAINTEXT://127.0.0.1:0"
                  + (id == 1 ? ",CONTROLLER://127.0.0.1:" + port : ""),
              "controller.listener.names=CONTROLLER",
              "controller.quorum.voters=1@127.0.0.1:" + port,
              "freshet.quorum.enable=true",
              "broker.session.timeout.ms=60000",
              "controlled.shutdown.enable=false",
              "offsets.topic.replication.factor=1",
              "freshet.http.listener=127.0.0.1:0");
      var surroundings =
          new Surroundings(new LocalDisk(), clock, Links.ALL, () -> false, fatal::add);
      brokers.add(Broker.start(config, surroundings, controls.get()));
    }
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            "127.0.0.1:" + brokers.get(1).address().getPort(),
            "retry.backoff.ms",
            5);
    admin = Admin.create(settings);
    producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    var topic = new NewTopic("orders", Map.of(0, List.of(1, 2), 1, List.of(2, 1)));
    admin.createTopics(List.of(topic.configs(Map.of("cleanup.policy", cleanupPolicy)))).all().get();
  }

  @AfterEach
  void stop() {
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
    brokers.get(1).close();
    brokers.get(0).close();
    clock.close();
    assertThat(fatal).isEmpty();
  }

  private void sendToBoth(String value) throws Exception {
    for (int partition = 0; partition < 2; partition++) {
      producer.send(new ProducerRecord<>("orders", partition, "key", value)).get();
    }
  }

  @Test
  void sharedControlsActOnEveryNode() throws Exception {
    Controls controls = new Controls();
    start(() -> controls, "compact,delete");
    ActiveFault onWrites = controls.inject(Fault.delay(Duration.ZERO).api("Produce"));
    ActiveFault onReads = controls.inject(Fault.disconnect().api("Fetch"));

    sendToBoth("old");
    sendToBoth("new");
    assertThat(onWrites.hits()).isGreaterThanOrEqualTo(4);
    assertThat(onReads.hits()).as("followers are spared").isZero();

    controls.compact("orders");
    assertThat(controls.read(RecordQuery.of("orders")).records())
        .extracting(StoredRecord::valueText)
        .containsExactly("new", "new");

    admin
        .alterConsumerGroupOffsets(
            "billing", Map.of(new TopicPartition("orders", 0), new OffsetAndMetadata(2)))
        .all()
        .get();
    assertThatThrownBy(() -> controls.await().noLag("billing", List.of(), Duration.ZERO))
        .hasMessageContaining("orders-1 lags by 1");

    controls.advanceClock(Duration.ofDays(8));
    assertThat(controls.read(RecordQuery.of("orders")).records()).isEmpty();
    assertThatThrownBy(() -> controls.describeGroup("billing"))
        .hasMessage("There is no group 'billing'.");
    sendToBoth("later");
    assertThat(controls.await().records(RecordQuery.of("orders"), 2, PATIENCE).records())
        .hasSize(2);

    controls.reset();
    assertThat(admin.listTopics().names().get()).isEmpty();
  }

  @Test
  void aNodeOnItsOwnRefusesWhatTakesTheOthers() throws Exception {
    start(Controls::new, "compact");
    sendToBoth("a");
    Broker first = brokers.get(0);

    for (String[] refused :
        new String[][] {
          {"POST /controls/reset", "", "node 2 runs in another process"},
          {"POST /controls/clock/advance", "{\"ms\":1}", "node 2 runs in another process"},
          {"POST /controls/faults", "{\"effect\":\"disconnect\"}", "Name the node"},
          {"POST /controls/faults", "{\"effect\":\"disconnect\",\"node\":2}", "Inject it there"},
          {"POST /controls/topics/orders/compact", "", "orders-1 has its leader on node 2"},
          {
            "GET /controls/topics/orders/records?minCount=2",
            "",
            "orders-1 has its leader on node 2"
          }
        }) {
      var answer = RawHttp.call(first, refused[0], refused[1]);
      assertThat(answer.status()).as(refused[0]).isEqualTo(409);
      assertThat(answer.error()).contains(refused[2]);
    }
    assertThat(RawHttp.call(first, "GET /controls/topics/orders/records?partition=0").body())
        .contains("\"value\":\"a\"");
    assertThat(
            RawHttp.call(first, "POST /controls/faults", "{\"effect\":\"disconnect\",\"node\":1}")
                .status())
        .isEqualTo(200);
    assertThat(RawHttp.call(brokers.get(1), "GET /health").status()).isEqualTo(200);
  }
}
