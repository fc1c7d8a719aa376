package dev.freshet.compat.delivery;

import static dev.freshet.compat.delivery.ShareQueue.next;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StockShareConsumerTest extends OneQueue {
  @Test
  void eachKindOfAcknowledgementHasItsEffect() {
    append(4);
    try (var worker = queue.worker(Map.of())) {
      var records = next(worker);
      worker.acknowledge(records.get(0), AcknowledgeType.ACCEPT);
      worker.acknowledge(records.get(1), AcknowledgeType.RELEASE);
      worker.acknowledge(records.get(2), AcknowledgeType.REJECT);
      worker.acknowledge(records.get(3), AcknowledgeType.RENEW);
      assertThat(worker.commitSync().values()).containsExactly(Optional.empty());

      assertThat(acceptNext(worker, 2))
          .map(record -> record.offset() + "#" + record.deliveryCount().orElseThrow())
          .containsExactlyInAnyOrder("1#2", "3#1");
    }
    assertThat(ann.fetchOnce()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"read_committed", "read_uncommitted"})
  void abortedRecordsComeOnlyToAGroupThatReadsUncommitted(String level) throws Exception {
    queue.set("share.isolation.level", level);
    try (var producer = broker.producer(Map.of("transactional.id", queue.group()))) {
      producer.initTransactions();
      for (String value : List.of("first", "aborted", "last")) {
        producer.beginTransaction();
        producer.send(new ProducerRecord<>(log.topic().name(), value)).get();
        if (value.equals("aborted")) {
          producer.abortTransaction();
        } else {
          producer.commitTransaction();
        }
      }
    }
    List<String> expected =
        level.equals("read_committed")
            ? List.of("first", "last")
            : List.of("first", "aborted", "last");

    try (var worker = queue.worker(Map.of())) {
      assertThat(acceptNext(worker, expected.size()))
          .map(ConsumerRecord::value)
          .isEqualTo(expected);
    }
  }

  private static List<ConsumerRecord<String, String>> acceptNext(
      KafkaShareConsumer<String, String> worker, int count) {
    List<ConsumerRecord<String, String>> all = new ArrayList<>();
    while (all.size() < count) {
      var records = next(worker);
      records.forEach(worker::acknowledge);
      assertThat(worker.commitSync().values()).containsExactly(Optional.empty());
      all.addAll(records);
    }
    return all;
  }
}
