package dev.freshet.compat.faults;

import dev.freshet.compat.faults.History.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Copies one topic to another exactly once, as a member of a classic group whose offsets go into
 * its transactions. After each abort it goes on from the offsets that the cluster has, so a wrong
 * one shows as a missing or repeated copy.
 */
final class Copier extends TransactionalClient {
  private final String target;
  private final KafkaConsumer<String, String> consumer;

  Copier(String name, String source, String target, Setting setting) {
    super(name, setting);
    this.target = target;
    consumer = consumer(Map.of("group.id", name, "group.protocol", "classic"));
    consumer.subscribe(List.of(source));
  }

  @Override
  boolean step() throws InterruptedException {
    var polled = consumer.poll(Duration.ofMillis(100));
    if (polled.isEmpty()) {
      return false;
    }
    List<ProducerRecord<String, String>> copies = new ArrayList<>();
    for (var record : polled) {
      copies.add(new ProducerRecord<>(target, random.nextInt(PARTITIONS), null, record.value()));
    }
    var offsets = polled.nextOffsets();
    long askedAt = history.now();
    Outcome outcome =
        transact(
            copies,
            producer -> producer.sendOffsetsToTransaction(offsets, consumer.groupMetadata()));
    if (outcome == Outcome.ACKNOWLEDGED) {
      offsets.forEach(
          (partition, next) ->
              history.saw(History.committed(name, partition), next.offset(), askedAt));
      return true;
    }
    ensureProducer();
    rewind();
    return false;
  }

  private void rewind() {
    long askedAt = history.now();
    consumer
        .committed(consumer.assignment())
        .forEach(
            (partition, committed) -> {
              long offset = committed == null ? 0 : committed.offset();
              history.saw(History.committed(name, partition), offset, askedAt);
              consumer.seek(partition, offset);
            });
  }

  @Override
  void close() {
    super.close();
    consumer.close();
  }
}
