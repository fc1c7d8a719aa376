package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A stock producer and a stock consumer, the only member of its group, on one topic. */
final class StockClients implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final LoadTopic topic;
  private final KafkaProducer<byte[], byte[]> producer;
  private final KafkaConsumer<byte[], byte[]> consumer;

  StockClients(Node node, LoadTopic topic) {
    this.topic = topic;
    producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", node.bootstrapServers(), "linger.ms", 0),
            new ByteArraySerializer(),
            new ByteArraySerializer());
    consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                node.bootstrapServers(),
                "group.id",
                topic.name(),
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                false),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    consumer.subscribe(List.of(topic.name()));
  }

  /** Sends one record, and returns the nanoseconds until the consumer had it. */
  long passRecord(byte[] value) throws Exception {
    var elapsed = new Stopwatch();
    var sent = producer.send(new ProducerRecord<>(topic.name(), 0, null, value));
    ConsumerRecords<byte[], byte[]> received = consumer.poll(PATIENCE);
    long nanos = elapsed.nanos();
    long offset = sent.get().offset();
    assertThat(received.count()).as("records received").isEqualTo(1);
    var record = received.iterator().next();
    assertThat(record.offset()).isEqualTo(offset);
    assertThat(record.value()).isEqualTo(value);
    return nanos;
  }

  void commit(long offset) {
    consumer.commitSync(Map.of(partition(), new OffsetAndMetadata(offset)));
  }

  void checkCommitted(long offset) {
    assertThat(consumer.committed(Set.of(partition())).get(partition()).offset())
        .as("the committed offset")
        .isEqualTo(offset);
  }

  private TopicPartition partition() {
    return new TopicPartition(topic.name(), 0);
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    consumer.close();
  }
}
