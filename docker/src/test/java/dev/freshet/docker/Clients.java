package dev.freshet.docker;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Kafka's own clients, outside the container. */
record Clients(Map<String, Object> config) {
  /** For a container that publishes the usual port. */
  static final Clients ON_9092 = at("localhost:9092");

  static Clients at(String bootstrap) {
    return new Clients(Map.of("bootstrap.servers", bootstrap));
  }

  Clients with(String key, Object value) {
    var more = new HashMap<>(config);
    more.put(key, value);
    return new Clients(more);
  }

  Admin admin() {
    return Admin.create(config);
  }

  KafkaProducer<String, String> producer() {
    return new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
  }

  KafkaConsumer<String, String> consumer() {
    var member =
        with("group.id", UUID.randomUUID().toString()).with("auto.offset.reset", "earliest");
    return new KafkaConsumer<>(member.config, new StringDeserializer(), new StringDeserializer());
  }

  /** Each value is its own key, so that values spread over the partitions. */
  void send(String topic, String... values) throws Exception {
    try (var producer = producer()) {
      for (String value : values) {
        producer.send(new ProducerRecord<>(topic, value, value)).get();
      }
    }
  }

  /** Reads a topic from its start, as a new group. */
  void expect(String topic, String... values) {
    List<String> read = new ArrayList<>();
    try (var consumer = consumer()) {
      consumer.subscribe(List.of(topic));
      Shell.eventually(
          () -> {
            consumer.poll(Duration.ofMillis(500)).forEach(record -> read.add(record.value()));
            assertThat(read).containsExactlyInAnyOrder(values);
          });
    }
  }

  void roundTrip() throws Exception {
    send("greetings", "hello");
    expect("greetings", "hello");
  }
}
