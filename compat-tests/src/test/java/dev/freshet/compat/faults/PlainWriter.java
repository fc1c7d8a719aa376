package dev.freshet.compat.faults;

import dev.freshet.compat.faults.History.Entry;
import dev.freshet.compat.faults.History.Outcome;
import dev.freshet.compat.faults.History.Write;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** An idempotent producer that does not wait for answers, so that a fault meets several batches. */
final class PlainWriter extends Client {
  private static final int MAX_UNANSWERED = 200;

  private final List<TopicPartition> partitions;
  private final KafkaProducer<String, String> producer = producer(Map.of("linger.ms", 0));
  private final AtomicIntegerArray unanswered = new AtomicIntegerArray(PARTITIONS);

  /** The partitions that have acknowledged a write since the last success. */
  private final Set<TopicPartition> answered = ConcurrentHashMap.newKeySet();

  private long sent;

  PlainWriter(String name, String topic, Setting setting) {
    super(name, setting);
    partitions = partitionsOf(topic);
  }

  @Override
  boolean step() {
    for (TopicPartition partition : partitions) {
      int backlog = unanswered.get(partition.partition());
      for (int left = random.nextInt(3); left >= 0 && backlog < MAX_UNANSWERED; left--) {
        send(partition, name + "-" + sent++);
      }
    }
    boolean allAnswered = answered.size() == PARTITIONS;
    if (allAnswered) {
      answered.clear();
    }
    return allAnswered;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback has the outcome.
  private void send(TopicPartition partition, String value) {
    unanswered.incrementAndGet(partition.partition());
    producer.send(
        new ProducerRecord<>(partition.topic(), partition.partition(), null, value),
        (stored, failure) -> {
          var entry = new Entry(partition, failure == null ? stored.offset() : -1, value);
          Outcome outcome = failure == null ? Outcome.ACKNOWLEDGED : Outcome.UNKNOWN;
          history.writes.add(new Write(name, List.of(entry), outcome));
          if (failure == null) {
            answered.add(partition);
          } else {
            history.errors.add(name + " could not send " + entry + ": " + failure);
          }
          unanswered.decrementAndGet(partition.partition());
        });
  }

  @Override
  void close() {
    producer.close();
  }
}
