package dev.freshet.compat.faults;

import dev.freshet.compat.faults.History.Entry;
import dev.freshet.compat.faults.History.Outcome;
import dev.freshet.compat.faults.History.Write;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/** An idempotent producer that does not wait for answers, so that a fault meets several batches. */
final class PlainWriter extends Client {
  private static final int MAX_UNANSWERED = 200;

  private record Sent(String value, Future<RecordMetadata> answer) {}

  private final KafkaProducer<String, String> producer = producer(Map.of("linger.ms", 0));

  /** In the order of sending, since after a retry the answers can come in another. */
  private final Map<TopicPartition, Queue<Sent>> unanswered = new HashMap<>();

  /** The partitions that have acknowledged a write since the last success. */
  private final Set<TopicPartition> answered = new HashSet<>();

  private long sent;

  PlainWriter(String name, String topic, Setting setting) {
    super(name, setting);
    partitionsOf(topic).forEach(partition -> unanswered.put(partition, new ArrayDeque<>()));
  }

  @Override
  boolean step() throws InterruptedException {
    unanswered.forEach(this::sendSome);
    noteAnswers();
    boolean allAnswered = answered.size() == PARTITIONS;
    if (allAnswered) {
      answered.clear();
    }
    return allAnswered;
  }

  private void sendSome(TopicPartition partition, Queue<Sent> queue) {
    for (int left = random.nextInt(3); left >= 0 && queue.size() < MAX_UNANSWERED; left--) {
      String value = name + "-" + sent++;
      var record = new ProducerRecord<>(partition.topic(), partition.partition(), name, value);
      queue.add(new Sent(value, producer.send(record)));
    }
  }

  private void noteAnswers() throws InterruptedException {
    for (var lane : unanswered.entrySet()) {
      Queue<Sent> queue = lane.getValue();
      while (!queue.isEmpty() && queue.element().answer().isDone()) {
        note(lane.getKey(), queue.remove());
      }
    }
  }

  private void note(TopicPartition partition, Sent write) throws InterruptedException {
    try {
      var entry = new Entry(partition, write.answer().get().offset(), write.value());
      history.writes.add(new Write(name, List.of(entry), Outcome.ACKNOWLEDGED));
      answered.add(partition);
    } catch (ExecutionException e) {
      var entry = new Entry(partition, -1, write.value());
      history.writes.add(new Write(name, List.of(entry), Outcome.UNKNOWN));
      history.errors.add(name + " could not send " + entry + ": " + e.getCause());
    }
  }

  @Override
  void close() throws InterruptedException {
    producer.close();
    noteAnswers();
  }
}
