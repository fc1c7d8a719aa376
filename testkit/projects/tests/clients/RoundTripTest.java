package clients;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.freshet.testkit.Freshet;
import dev.freshet.testkit.User;
import dev.freshet.testkit.junit.WithFreshet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class RoundTripTest {
  private static final String VALUE = "compressible ".repeat(100);

  /** The topic's codec differs from the producer's, so the broker both reads and writes each. */
  @ParameterizedTest
  @CsvSource({"gzip,snappy", "snappy,lz4", "lz4,zstd", "zstd,gzip"})
  @WithFreshet
  void codecsWorkOnBothSides(String sent, String stored, Freshet broker) throws Exception {
    broker.createTopic("orders", 1, Map.of("compression.type", stored));

    assertEquals(List.of(VALUE), passRecord(broker.clientProperties(), sent));
  }

  @Test
  void aUserWritesAndReadsOnASecuredCluster() throws Exception {
    User shop = User.named("shop").writes("orders").reads("orders").joins("readers");
    try (var cluster = Freshet.builder().nodes(3).topic("orders", 3).secure(shop).start()) {
      assertEquals(List.of(VALUE), passRecord(cluster.clientProperties("shop"), "zstd"));
    }
  }

  private static List<String> passRecord(Map<String, Object> settings, String codec)
      throws Exception {
    settings.putAll(
        Map.of("compression.type", codec, "group.id", "readers", "auto.offset.reset", "earliest"));
    var values = new ArrayList<String>();
    try (var producer =
            new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        var consumer =
            new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      producer.send(new ProducerRecord<>("orders", VALUE)).get();
      consumer.subscribe(List.of("orders"));
      while (values.isEmpty()) {
        consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
      }
      consumer.commitSync();
    }
    return values;
  }
}
