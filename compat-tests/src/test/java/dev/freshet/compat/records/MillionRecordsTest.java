package dev.freshet.compat.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * The whole path with stock clients: produce, consume in a group, commit, kill -9, read it all
 * back.
 */
class MillionRecordsTest {
  private static final int RECORDS = 1_000_000;
  private static final int PARTITIONS = 4;
  private static final String GROUP = "readers";

  @AutoClose private final BrokerProcess broker = BrokerProcess.create().start();
  private final Topic topic = broker.createTopic(PARTITIONS, Map.of("segment.bytes", "1048576"));

  /** Where the broker said that each record is, by the record's number. */
  private final int[] partitionOf = new int[RECORDS];

  private final long[] offsetOf = new long[RECORDS];

  @Test
  void everyAcknowledgedRecordAndCommittedOffsetSurvivesAKill() throws Exception {
    Map<TopicPartition, Long> committed;
    try (var first = member();
        var second = member()) {
      Eventually.holds(
          () -> {
            first.poll(Duration.ofMillis(20));
            second.poll(Duration.ofMillis(20));
            assertThat(List.of(first.assignment().size(), second.assignment().size()))
                .containsOnly(PARTITIONS / 2);
          });
      produceAll();
      assertAllAreRead(List.of(first, second));
      first.commitSync();
      second.commitSync();
      committed = first.endOffsets(allPartitions());
    }

    broker.kill();
    broker.start().awaitServed(topic, PARTITIONS);

    try (var admin = broker.admin()) {
      var stored = new HashMap<TopicPartition, Long>();
      admin
          .listConsumerGroupOffsets(GROUP)
          .partitionsToOffsetAndMetadata()
          .get()
          .forEach((partition, commit) -> stored.put(partition, commit.offset()));
      assertThat(stored).isEqualTo(committed);
      assertThat(stored.values().stream().mapToLong(Long::longValue).sum()).isEqualTo(RECORDS);
    }
    try (var reader = broker.consumer(Map.of("max.poll.records", 50_000))) {
      reader.assign(allPartitions());
      assertAllAreRead(List.of(reader));
    }
  }

  private KafkaConsumer<String, String> member() {
    var member =
        broker.consumer(
            Map.of("group.id", GROUP, "heartbeat.interval.ms", 200, "max.poll.records", 50_000));
    member.subscribe(List.of(topic.name()));
    return member;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback counts successes.
  private void produceAll() {
    var acknowledged = new AtomicInteger();
    try (var producer = broker.producer(Map.of("compression.type", "lz4", "batch.size", 65_536))) {
      for (int i = 0; i < RECORDS; i++) {
        int number = i;
        producer.send(
            new ProducerRecord<>(topic.name(), Integer.toString(number), value(number)),
            (stored, failure) -> {
              if (failure == null) {
                partitionOf[number] = stored.partition();
                offsetOf[number] = stored.offset();
                acknowledged.incrementAndGet();
              }
            });
      }
    }
    assertThat(acknowledged).hasValue(RECORDS);
  }

  /** Each record must come once, whole, and from where it was acknowledged. */
  private void assertAllAreRead(List<KafkaConsumer<String, String>> consumers) {
    var seen = new BitSet(RECORDS);
    var wrong = new ArrayList<ConsumerRecord<String, String>>();
    Eventually.holds(
        () -> {
          for (var consumer : consumers) {
            for (var record : consumer.poll(Duration.ofMillis(20))) {
              int number = Integer.parseInt(record.key());
              if (seen.get(number)
                  || record.partition() != partitionOf[number]
                  || record.offset() != offsetOf[number]
                  || !record.value().equals(value(number))) {
                wrong.add(record);
              }
              seen.set(number);
            }
          }
          assertThat(seen.cardinality()).isEqualTo(RECORDS);
        });
    assertThat(wrong.stream().limit(10)).isEmpty();
  }

  private List<TopicPartition> allPartitions() {
    return IntStream.range(0, PARTITIONS).mapToObj(topic::partition).toList();
  }

  private static String value(int number) {
    return "{\"reading\": " + 31L * number + ", \"unit\": \"litres\"}";
  }
}
