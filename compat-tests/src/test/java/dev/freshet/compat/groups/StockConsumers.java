package dev.freshet.compat.groups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Java consumers that share a topic of four partitions, all polled by the test's thread. */
abstract class StockConsumers extends OneGroup {
  private final List<KafkaConsumer<String, String>> running = new ArrayList<>();
  final List<TopicPartition> revoked = new ArrayList<>();
  final List<String> consumed = new ArrayList<>();
  Topic topic;

  @BeforeEach
  void createTopic() {
    topic = broker.createTopic(4);
  }

  @AfterEach
  void closeConsumers() {
    running.forEach(KafkaConsumer::close);
  }

  KafkaConsumer<String, String> create(Map<String, String> extra) {
    Map<String, Object> config = new HashMap<>(extra);
    config.putAll(Map.of("group.id", group.id, "fetch.max.wait.ms", 20));
    if (!"consumer".equals(extra.get("group.protocol"))) {
      config.put("heartbeat.interval.ms", 50);
    }
    var consumer = broker.consumer(config);
    running.add(consumer);
    return consumer;
  }

  KafkaConsumer<String, String> start(Map<String, String> extra) {
    var consumer = create(extra);
    consumer.subscribe(
        List.of(topic.name()),
        new ConsumerRebalanceListener() {
          @Override
          public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            revoked.addAll(partitions);
          }

          @Override
          public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}
        });
    return consumer;
  }

  void stop(KafkaConsumer<String, String> consumer) {
    running.remove(consumer);
    consumer.close();
  }

  void produceAndConsume(String prefix) {
    try (var client = broker.connect()) {
      for (int partition = 0; partition < 4; partition++) {
        client.produce(topic, partition, Batch.of(prefix + partition));
      }
    }
    pollUntil(() -> assertThat(consumed).contains(prefix + 0, prefix + 1, prefix + 2, prefix + 3));
    running.forEach(KafkaConsumer::commitSync);
  }

  void pollUntilAssigned(int each) {
    pollUntil(
        () ->
            assertThat(running)
                .allSatisfy(consumer -> assertThat(consumer.assignment()).hasSize(each)));
  }

  private void pollUntil(Runnable assertions) {
    Eventually.holds(
        () -> {
          for (var consumer : running) {
            consumer.poll(Duration.ofMillis(10)).forEach(record -> consumed.add(record.value()));
          }
          assertions.run();
        });
  }
}
