package dev.freshet.compat.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SharedBroker
class StockClientTest {
  @ParameterizedTest
  @CsvSource({
    "none, all, producer",
    "gzip, 1, producer",
    "snappy, 0, producer",
    "lz4, all, zstd",
    "zstd, all, uncompressed"
  })
  void everyPartOfARecordComesBack(
      String codec, String acks, String topicCodec, BrokerProcess broker) {
    Topic topic = broker.createTopic(1, Map.of("compression.type", topicCodec));
    long now = System.currentTimeMillis();
    List<Header> headers =
        List.of(
            new RecordHeader("twice", new byte[] {1}),
            new RecordHeader("twice", new byte[] {2}),
            new RecordHeader("ünset", null),
            new RecordHeader("", new byte[0]));
    List<ProducerRecord<String, String>> sent =
        List.of(
            new ProducerRecord<>(topic.name(), 0, now, "key", "value", headers),
            new ProducerRecord<>(topic.name(), 0, now - 60_000, null, "no key"),
            new ProducerRecord<>(topic.name(), 0, now + 60_000, "no value", null, List.of()),
            new ProducerRecord<>(topic.name(), 0, now, null, null, headers),
            new ProducerRecord<>(topic.name(), 0, now, "", ""),
            new ProducerRecord<>(topic.name(), 0, now, "large", "é".repeat(300_000)));

    try (var producer = broker.producer(Map.of("compression.type", codec, "acks", acks))) {
      assertThat(sent.stream().map(producer::send).toList())
          .allSatisfy(write -> assertThat(write).succeedsWithin(Eventually.PATIENCE));
    }

    var received = new ArrayList<ProducerRecord<String, String>>();
    try (var consumer = broker.consumer(Map.of("fetch.max.wait.ms", 10))) {
      consumer.assign(List.of(topic.partition(0)));
      Eventually.holds(
          () -> {
            consumer.poll(Duration.ofMillis(100)).forEach(record -> received.add(asSent(record)));
            assertThat(received).hasSameSizeAs(sent);
          });
    }
    assertThat(received).isEqualTo(sent);
  }

  private static ProducerRecord<String, String> asSent(ConsumerRecord<String, String> record) {
    return new ProducerRecord<>(
        record.topic(),
        record.partition(),
        record.timestamp(),
        record.key(),
        record.value(),
        record.headers());
  }
}
