package dev.freshet.testkit;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Stock clients of strings. */
public final class Clients {
  private Clients() {}

  public static KafkaProducer<String, String> producer(Map<String, Object> properties) {
    var settings = new HashMap<String, Object>(Map.of("linger.ms", 0, "retry.backoff.ms", 10));
    settings.putAll(properties);
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  public static KafkaConsumer<String, String> consumer(
      Map<String, Object> properties, String group, String topic) {
    var settings = new HashMap<>(properties);
    settings.putAll(
        Map.of("group.id", group, "auto.offset.reset", "earliest", "fetch.max.wait.ms", 50));
    var consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    consumer.subscribe(List.of(topic));
    return consumer;
  }

  /** Sends values to partition 0 from a new producer, and waits for each. */
  public static void send(Map<String, Object> properties, String topic, String... values)
      throws ExecutionException, InterruptedException {
    try (var producer = producer(properties)) {
      for (String value : values) {
        producer.send(new ProducerRecord<>(topic, 0, null, value)).get();
      }
    }
  }

  public static List<String> poll(KafkaConsumer<String, String> consumer, int count) {
    var values = new ArrayList<String>();
    while (values.size() < count) {
      consumer.poll(Duration.ofMillis(50)).forEach(record -> values.add(record.value()));
    }
    return values;
  }

  public static List<String> stored(Freshet broker, String topic) {
    return broker.records(topic).stream().map(StoredRecord::value).toList();
  }
}
