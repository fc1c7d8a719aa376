import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Any Java client from 2.1 on behind the commands that ../run describes. */
public final class Client {
  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "produce" -> produce(args[1], args[2], args[3]);
      case "consume" -> consume(args[1], args[2], args[3], Integer.parseInt(args[4]));
      case "transact" -> transact(args[1], args[2], args[3]);
      default -> System.exit(2);
    }
  }

  private static void produce(String bootstrap, String topic, String codec) throws Exception {
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers", bootstrap, "compression.type", codec, "enable.idempotence", true);
    var sends = new ArrayList<Future<?>>();
    try (var producer =
        new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      for (String line :
          new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().toList()) {
        String[] fields = line.split("\t");
        var record =
            new ProducerRecord<>(topic, fields[0], fields[1].equals("NULL") ? null : fields[1]);
        record.headers().add("codec", codec.getBytes(UTF_8));
        sends.add(producer.send(record));
      }
    }
    for (Future<?> send : sends) {
      send.get();
    }
  }

  private static void consume(String bootstrap, String topic, String group, int count) {
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            bootstrap,
            "group.id",
            group,
            "auto.offset.reset",
            "earliest",
            "enable.auto.commit",
            false);
    try (var consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(topic));
      for (int seen = 0; seen < count; ) {
        var records = consumer.poll(Duration.ofSeconds(1));
        records.forEach(Client::print);
        seen += records.count();
      }
      consumer.commitSync();
    }
  }

  private static void transact(String bootstrap, String topic, String group) {
    Map<String, Object> config = Map.of("bootstrap.servers", bootstrap, "transactional.id", group);
    try (var producer =
        new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      producer.initTransactions();
      for (int number = 1; number <= 4; number++) {
        producer.beginTransaction();
        producer.send(new ProducerRecord<>(topic, 0, null, String.valueOf(number)));
        producer.send(new ProducerRecord<>(topic, 1, null, String.valueOf(number)));
        producer.sendOffsetsToTransaction(
            Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(number)), group);
        producer.flush();
        if (number % 2 == 1) {
          producer.commitTransaction();
        } else {
          producer.abortTransaction();
        }
      }
    }
  }

  private static void print(ConsumerRecord<String, String> record) {
    var headers = new StringJoiner(",");
    record
        .headers()
        .forEach(header -> headers.add(header.key() + "=" + new String(header.value(), UTF_8)));
    System.out.printf(
        "%d\t%d\t%s\t%s\t%s%n",
        record.partition(),
        record.offset(),
        record.key(),
        Objects.requireNonNullElse(record.value(), "NULL"),
        headers);
  }
}
