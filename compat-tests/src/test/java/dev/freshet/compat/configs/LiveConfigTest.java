package dev.freshet.compat.configs;

import static org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource.DEFAULT_CONFIG;
import static org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource.DYNAMIC_BROKER_CONFIG;
import static org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG;
import static org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource.GROUP_CONFIG;
import static org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource.STATIC_BROKER_CONFIG;
import static org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource.TOPIC_CONFIG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource;
import org.junit.jupiter.api.Test;

/** Changes act on a running broker, and outlive it. */
class LiveConfigTest {
  private static final String BROKER_KEY = "message.max.bytes";
  private static final String TOPIC_KEY = "max.message.bytes";
  private static final List<String> OTHER_LIVE_KEYS =
      List.of(
          "log.cleaner.backoff.ms",
          "log.cleaner.dedupe.buffer.size",
          "log.cleaner.io.max.bytes.per.second",
          "producer.id.expiration.ms",
          "max.connections");

  @Test
  void eachLayerActsAtOnceAndSurvivesAKill() {
    try (var broker =
        BrokerProcess.create().set(BROKER_KEY, 10_000).set("log.retention.hours", 24).start()) {
      Topic topic = broker.createTopic(1);
      Resource ofTopic = Resource.of(broker, topic);
      Resource node = Resource.node(broker);
      Resource cluster = Resource.cluster(broker);
      Resource group = Resource.newGroup(broker);
      awaitLimit(broker, topic, 10_000, STATIC_BROKER_CONFIG);
      ofTopic.awaitConfig("retention.ms", "86400000", DEFAULT_CONFIG);
      node.awaitConfig("log.retention.hours", "24", STATIC_BROKER_CONFIG);

      cluster.set(BROKER_KEY, "20000");
      awaitLimit(broker, topic, 20_000, DYNAMIC_DEFAULT_BROKER_CONFIG);
      assertThat(node.replace(Map.of(BROKER_KEY, "30000", "log.retention.ms", "5000000"), 2, false))
          .isEqualTo(Errors.NONE);
      awaitLimit(broker, topic, 30_000, DYNAMIC_BROKER_CONFIG);
      for (String key : OTHER_LIVE_KEYS) {
        cluster.set(key, "5000000");
        node.awaitConfig(
            key, key.endsWith("second") ? "5000000.0" : "5000000", DYNAMIC_DEFAULT_BROKER_CONFIG);
      }
      group.set("consumer.session.timeout.ms", "50000");
      ofTopic.set(TOPIC_KEY, "5000");
      awaitLimit(broker, topic, 5000, TOPIC_CONFIG);

      broker.kill();
      broker.start().awaitServed(topic, 1);

      awaitLimit(broker, topic, 5000, TOPIC_CONFIG);
      group.awaitConfig("consumer.session.timeout.ms", "50000", GROUP_CONFIG);
      cluster.awaitConfig(BROKER_KEY, "20000", DYNAMIC_DEFAULT_BROKER_CONFIG);
      assertThat(cluster.configs()).doesNotContainKeys("log.retention.ms", "num.partitions");
      assertThat(ofTopic.synonyms(TOPIC_KEY))
          .containsExactly(
              "TOPIC_CONFIG max.message.bytes=5000",
              "DYNAMIC_BROKER_CONFIG message.max.bytes=30000",
              "DYNAMIC_DEFAULT_BROKER_CONFIG message.max.bytes=20000",
              "STATIC_BROKER_CONFIG message.max.bytes=10000",
              "DEFAULT_CONFIG message.max.bytes=1048588");
      assertThat(ofTopic.synonyms("retention.ms"))
          .isEqualTo(node.synonyms("log.retention.ms"))
          .containsExactly(
              "DYNAMIC_BROKER_CONFIG log.retention.ms=5000000",
              "STATIC_BROKER_CONFIG log.retention.hours=24",
              "DEFAULT_CONFIG log.retention.hours=168");

      ofTopic.delete(TOPIC_KEY);
      awaitLimit(broker, topic, 30_000, DYNAMIC_BROKER_CONFIG);
      node.delete(BROKER_KEY);
      awaitLimit(broker, topic, 20_000, DYNAMIC_DEFAULT_BROKER_CONFIG);
      cluster.delete(BROKER_KEY);
      awaitLimit(broker, topic, 10_000, STATIC_BROKER_CONFIG);
    }
  }

  /** Waits until the limit is the one that is described, and the one that produces meet. */
  private static void awaitLimit(
      BrokerProcess broker, Topic topic, int limitBytes, ConfigSource source) {
    Resource.of(broker, topic).awaitConfig(TOPIC_KEY, Integer.toString(limitBytes), source);
    Eventually.holds(
        () -> {
          assertThat(produce(broker, topic, limitBytes - 200)).isEqualTo(Errors.NONE);
          assertThat(produce(broker, topic, limitBytes)).isEqualTo(Errors.MESSAGE_TOO_LARGE);
        });
  }

  private static Errors produce(BrokerProcess broker, Topic topic, int valueBytes) {
    try (var client = broker.connect()) {
      return Errors.forCode(client.produce(topic, 0, Batch.of("x".repeat(valueBytes))).errorCode());
    }
  }
}
