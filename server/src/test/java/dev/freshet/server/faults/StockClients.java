package dev.freshet.server.faults;

import dev.freshet.server.Broker;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Kafka's own clients, for a broker in this process. */
final class StockClients {
  private StockClients() {}

  static Admin admin(Broker broker) {
    return Admin.create(settings(broker));
  }

  static KafkaConsumer<String, String> consumer(Broker broker, Map<String, String> more) {
    Map<String, Object> settings = settings(broker);
    settings.put("enable.auto.commit", "false");
    settings.put("fetch.max.wait.ms", "0"); // Under a manual clock a wait would never end.
    settings.putAll(more);
    return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
  }

  static KafkaProducer<String, String> producer(Broker broker, String transactionalId) {
    Map<String, Object> settings = settings(broker);
    settings.put("transactional.id", transactionalId);
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  private static Map<String, Object> settings(Broker broker) {
    return new HashMap<>(Map.of("bootstrap.servers", "127.0.0.1:" + broker.address().getPort()));
  }
}
