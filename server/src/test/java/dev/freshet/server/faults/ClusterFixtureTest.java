package dev.freshet.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.Broker;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.quorum.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * As {@link FixtureTest}, for a voter's folder, whose metadata lies in Ratis' own files. To store
 * one, use {@code -Dtest=ClusterFixtureTest -DkeepFixture=FOLDER}.
 */
class ClusterFixtureTest {
  @TempDir Path temporary;

  private final List<Throwable> fatal = new CopyOnWriteArrayList<>();

  @Test
  void aVotersFolderOfFormat1OpensWhole() throws Exception {
    checkCopyOf(Path.of("src/test/fixtures/format-1-voter"));
  }

  @Test
  void aVotersFolderOfThisVersionOpensWhole() throws Exception {
    Path folder = Path.of(System.getProperty("keepFixture", temporary.resolve("new").toString()));
    try (Broker broker = start(folder);
        Admin admin = StockClients.admin(broker);
        var producer = StockClients.producer(broker, "writer")) {
      admin
          .createTopics(
              List.of(new NewTopic("kept", 1, (short) 1).configs(Map.of("retention.ms", "-1"))))
          .all()
          .get();
      producer.initTransactions();
      producer.beginTransaction();
      var unused = producer.send(new ProducerRecord<>("kept", "value"));
      producer.commitTransaction();
    }
    checkCopyOf(folder);
  }

  private void checkCopyOf(Path folder) throws Exception {
    Path copy = FixtureTest.copy(folder, temporary.resolve("copy"));
    try (Broker broker = start(copy);
        Admin admin = StockClients.admin(broker);
        var consumer =
            StockClients.consumer(
                broker,
                Map.of("isolation.level", "read_committed", "auto.offset.reset", "earliest"))) {
      var topic = new ConfigResource(ConfigResource.Type.TOPIC, "kept");
      assertThat(
              admin
                  .describeConfigs(List.of(topic))
                  .all()
                  .get()
                  .get(topic)
                  .get("retention.ms")
                  .value())
          .isEqualTo("-1");
      consumer.assign(List.of(new TopicPartition("kept", 0)));
      assertThat(consumer.poll(Duration.ofSeconds(60)))
          .extracting(record -> record.value())
          .containsExactly("value");
    }
    assertThat(fatal).isEmpty();
  }

  private Broker start(Path folder) throws Exception {
    return Broker.start(
        BrokerConfig.parse(
            Map.of(
                "listeners",
                "PLAINTEXT://127.0.0.1:0,C://127.0.0.1:" + TestCluster.freePort(),
                "controller.listener.names",
                "C",
                "log.dirs",
                folder.toString(),
                "freshet.quorum.enable",
                "true")),
        fatal::add);
  }
}
