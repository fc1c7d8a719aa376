package dev.freshet.testkit.guide;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testkit.Freshet;
import dev.freshet.testkit.junit.WithFreshet;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

@WithFreshet(topics = "orders")
class OrdersTest {
  @Test
  void anOrderIsStored(Freshet broker) throws Exception {
    var text = new StringSerializer();
    try (var producer = new KafkaProducer<>(broker.clientProperties(), text, text)) {
      producer.send(new ProducerRecord<>("orders", "tea")).get();
    }

    assertThat(broker.records("orders").get(0).value()).isEqualTo("tea");
  }
}
