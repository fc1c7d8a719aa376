package dev.freshet.compat.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.requests.FetchResponse;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("clients")
@SharedBroker
class OtherClientsTest {
  private static final int PARTITIONS = 3;

  private final String group = Names.unique("group");
  private final BrokerProcess broker;
  private final Topic topic;
  private final List<TopicPartition> partitions;

  /** Follows the topic, so that each read gives what was written since the last. */
  @AutoClose private final KafkaConsumer<String, String> stockConsumer;

  OtherClientsTest(BrokerProcess broker) {
    this.broker = broker;
    this.topic = broker.createTopic(PARTITIONS);
    this.partitions = IntStream.range(0, PARTITIONS).mapToObj(topic::partition).toList();
    this.stockConsumer = broker.consumer(Map.of("fetch.max.wait.ms", 50));
    stockConsumer.assign(partitions);
  }

  @ParameterizedTest
  @EnumSource
  void producesConsumesAndResumesWithEveryCodec(OtherClient client) {
    var own = new ArrayList<ConsumerRecord<String, String>>();
    for (CompressionType codec : client.codecs()) {
      List<Message> messages = Message.samples("own", codec);
      Map<TopicPartition, Long> starts = stockConsumer.endOffsets(partitions);
      client.produce(broker, topic, codec, messages).assertSuccess();

      List<ConsumerRecord<String, String>> records = readNewRecords();
      assertThat(records).map(Message::of).containsExactlyInAnyOrderElementsOf(messages);
      assertSentOrderIsKept(messages, records);
      assertThat(storedCodecs(starts)).containsOnly(codec);
      own.addAll(records);
    }
    assertConsumesAndCommits(client, own);

    client.codecs().forEach(this::produceWithStockProducer);
    assertConsumesAndCommits(client, readNewRecords());
  }

  @Test
  void saramaIsToldThatItsProduceVersionCannotCarryZstd() {
    CompressionType zstd = CompressionType.ZSTD;

    Finished producer =
        OtherClient.SARAMA.produce(broker, topic, zstd, Message.samples("own", zstd));

    assertThat(producer.failure()).contains("does not support the compression type");
    assertThat(stockConsumer.endOffsets(partitions).values()).containsOnly(0L);
  }

  private List<ConsumerRecord<String, String>> readNewRecords() {
    Map<TopicPartition, Long> ends = stockConsumer.endOffsets(partitions);
    var records = new ArrayList<ConsumerRecord<String, String>>();
    Eventually.holds(
        () -> {
          stockConsumer.poll(Duration.ofMillis(100)).forEach(records::add);
          ends.forEach(
              (partition, end) -> assertThat(stockConsumer.position(partition)).isEqualTo(end));
        });
    return records;
  }

  private static void assertSentOrderIsKept(
      List<Message> sent, List<ConsumerRecord<String, String>> records) {
    records.stream()
        .collect(Collectors.groupingBy(ConsumerRecord::partition))
        .values()
        .forEach(
            partition ->
                assertThat(partition).map(record -> sent.indexOf(Message.of(record))).isSorted());
  }

  /** A client that misreads the broker's versions stops compressing without a word. */
  private List<CompressionType> storedCodecs(Map<TopicPartition, Long> starts) {
    var codecs = new ArrayList<CompressionType>();
    try (var client = broker.connect()) {
      starts.forEach(
          (partition, start) ->
              FetchResponse.recordsOrFail(client.fetch(topic, partition.partition(), start))
                  .batches()
                  .forEach(batch -> codecs.add(batch.compressionType())));
    }
    return codecs;
  }

  private void produceWithStockProducer(CompressionType codec) {
    var sends = new ArrayList<Future<RecordMetadata>>();
    try (var producer = broker.producer(Map.of("compression.type", codec.name))) {
      for (Message message : Message.samples("stock", codec)) {
        var record = new ProducerRecord<>(topic.name(), message.key(), message.value());
        record.headers().add("codec", codec.name.getBytes(UTF_8));
        sends.add(producer.send(record));
      }
    }
    assertThat(sends).allSatisfy(send -> assertThat(send.get().hasOffset()).isTrue());
  }

  private void assertConsumesAndCommits(
      OtherClient client, List<ConsumerRecord<String, String>> records) {
    List<String> printed = client.consume(broker, topic, group, records.size());

    assertThat(byPartition(printed.stream()))
        .isEqualTo(byPartition(records.stream().map(Message::line)));
    try (var observer = broker.consumer(Map.of("group.id", group))) {
      var committed = observer.committed(Set.copyOf(partitions));
      stockConsumer
          .endOffsets(partitions)
          .forEach(
              (partition, end) ->
                  assertThat(committed.get(partition))
                      .as("commit of %s", partition)
                      .returns(end, OffsetAndMetadata::offset));
    }
  }

  private static Map<String, List<String>> byPartition(Stream<String> lines) {
    return lines.collect(Collectors.groupingBy(line -> line.substring(0, line.indexOf('\t'))));
  }
}
