package dev.freshet.compat.groups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Java consumers that share a topic of four partitions, all polled by the test's thread. */
final class StockConsumerTest extends OneGroup {
  private final List<KafkaConsumer<String, String>> running = new ArrayList<>();
  private final List<TopicPartition> revoked = new ArrayList<>();
  private final List<String> consumed = new ArrayList<>();
  private Topic topic;

  @BeforeEach
  void createTopic() {
    topic = broker.createTopic(4);
  }

  @AfterEach
  void closeConsumers() {
    running.forEach(KafkaConsumer::close);
  }

  @ParameterizedTest
  @CsvSource({"RangeAssignor, 4", "CooperativeStickyAssignor, 2"})
  void partitionsMoveBetweenMembersAndEachRecordIsReadOnce(String assignor, int givenUp) {
    Map<String, String> config =
        Map.of("partition.assignment.strategy", "org.apache.kafka.clients.consumer." + assignor);
    var first = start(config);
    produceAndConsume("a");

    var second = start(config);
    pollUntilAssigned(2);
    assertThat(revoked).hasSize(givenUp);
    assertThat(first.assignment()).doesNotContainAnyElementsOf(second.assignment());
    produceAndConsume("b");

    stop(first);
    pollUntilAssigned(4);
    produceAndConsume("c");

    assertThat(consumed).hasSize(12).doesNotHaveDuplicates();
  }

  @Test
  void aStaticMemberRestartsWithoutDisturbingTheOther() throws Exception {
    var first = start(Map.of("group.instance.id", "first"));
    pollUntilAssigned(4);
    var second = start(Map.of("group.instance.id", "second"));
    pollUntilAssigned(2);
    var assignment = Set.copyOf(first.assignment());
    int generation = second.groupMetadata().generationId();

    stop(first);
    var restarted = start(Map.of("group.instance.id", "first"));
    pollUntilAssigned(2);

    assertThat(restarted.assignment()).isEqualTo(assignment);
    assertThat(restarted.groupMetadata().generationId()).isEqualTo(generation);
    try (var admin = broker.admin()) {
      assertThat(
              admin.describeConsumerGroups(List.of(group.id)).all().get().get(group.id).members())
          .extracting(
              member -> member.groupInstanceId().orElseThrow(),
              member -> member.assignment().topicPartitions())
          .containsOnly(tuple("first", assignment), tuple("second", second.assignment()));
    }
  }

  private KafkaConsumer<String, String> start(Map<String, String> extra) {
    Map<String, Object> config = new HashMap<>(extra);
    config.putAll(
        Map.of("group.id", group.id, "heartbeat.interval.ms", 50, "fetch.max.wait.ms", 20));
    var consumer = broker.consumer(config);
    running.add(consumer);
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

  private void stop(KafkaConsumer<String, String> consumer) {
    running.remove(consumer);
    consumer.close();
  }

  private void produceAndConsume(String prefix) {
    try (var client = broker.connect()) {
      for (int partition = 0; partition < 4; partition++) {
        client.produce(topic, partition, Batch.of(prefix + partition));
      }
    }
    pollUntil(() -> assertThat(consumed).contains(prefix + 0, prefix + 1, prefix + 2, prefix + 3));
    running.forEach(KafkaConsumer::commitSync);
  }

  private void pollUntilAssigned(int each) {
    pollUntil(() -> assertThat(running).allMatch(consumer -> consumer.assignment().size() == each));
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
