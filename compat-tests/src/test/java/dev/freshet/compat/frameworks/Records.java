package dev.freshet.compat.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/** Writes a framework's input and reads its output, with stock clients. */
final class Records {
  private Records() {}

  /** Returns where each record was stored, once all are. */
  static List<RecordMetadata> write(
      BrokerProcess broker, List<ProducerRecord<String, String>> records)
      throws ExecutionException, InterruptedException {
    try (var producer = broker.producer()) {
      var stored = new ArrayList<RecordMetadata>();
      for (var acknowledgement : records.stream().map(producer::send).toList()) {
        stored.add(acknowledgement.get());
      }
      return stored;
    }
  }

  /** What is committed in a topic now; nothing if the topic does not exist yet. */
  static List<ConsumerRecord<String, String>> committed(BrokerProcess broker, String topic) {
    return read(broker, topic, "read_committed");
  }

  /** As {@link #committed}, with the records of open and aborted transactions. */
  static List<ConsumerRecord<String, String>> written(BrokerProcess broker, String topic) {
    return read(broker, topic, "read_uncommitted");
  }

  /** Reads a whole topic from wherever the consumer starts. */
  static List<ConsumerRecord<String, String>> readToEnd(
      Consumer<String, String> consumer, String topic) {
    var partitions =
        consumer.partitionsFor(topic).stream()
            .map(partition -> new TopicPartition(topic, partition.partition()))
            .toList();
    var records = new ArrayList<ConsumerRecord<String, String>>();
    if (partitions.isEmpty()) {
      return records;
    }
    consumer.assign(partitions);
    var ends = consumer.endOffsets(partitions);
    Eventually.holds(
        () -> {
          consumer.poll(Duration.ofMillis(20)).forEach(records::add);
          ends.forEach(
              (partition, end) ->
                  assertThat(consumer.position(partition)).isGreaterThanOrEqualTo(end));
        });
    return records;
  }

  private static List<ConsumerRecord<String, String>> read(
      BrokerProcess broker, String topic, String isolation) {
    // Closing a consumer waits for its last fetch, so that must be short.
    Map<String, ?> config =
        Map.of(
            "isolation.level",
            isolation,
            "allow.auto.create.topics",
            false,
            "fetch.max.wait.ms",
            20);
    try (var consumer = broker.consumer(config)) {
      return readToEnd(consumer, topic);
    }
  }
}
