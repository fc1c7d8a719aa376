package dev.freshet.compat.faults;

import dev.freshet.compat.faults.History.Entry;
import dev.freshet.compat.faults.History.Outcome;
import dev.freshet.compat.faults.History.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Commits most of its transactions, aborts some, and leaves a few for its successor to abort. */
abstract class TransactionalClient extends Client {
  private KafkaProducer<String, String> producer;

  TransactionalClient(String name, Setting setting) {
    super(name, setting);
  }

  /** Fences the producer before, and waits until the transaction that it left has ended. */
  void ensureProducer() {
    if (producer == null) {
      producer =
          producer(
              Map.of("transactional.id", name, "linger.ms", 0, "transaction.timeout.ms", 120_000));
      producer.initTransactions();
    }
  }

  /**
   * Writes records in one transaction, and notes it in the history.
   *
   * @param beforeEnd may add offsets to it
   */
  Outcome transact(
      List<ProducerRecord<String, String>> records,
      Consumer<KafkaProducer<String, String>> beforeEnd)
      throws InterruptedException {
    ensureProducer();
    List<Future<RecordMetadata>> answers = new ArrayList<>();
    Outcome outcome = Outcome.ABORTED;
    try {
      producer.beginTransaction();
      records.forEach(record -> answers.add(producer.send(record)));
      beforeEnd.accept(producer);
      int fate = random.nextInt(50);
      if (fate == 0) {
        producer.flush();
        abandon();
      } else if (fate < 10) {
        producer.flush();
        producer.abortTransaction();
      } else {
        outcome = Outcome.UNKNOWN;
        producer.commitTransaction();
        outcome = Outcome.ACKNOWLEDGED;
      }
    } catch (CommitFailedException rebalanced) {
      abandon();
    } catch (KafkaException e) {
      history.errors.add(name + " got " + e + ", caused by " + e.getCause());
      abandon();
    }
    List<Entry> entries = new ArrayList<>();
    for (int i = 0; i < answers.size(); i++) {
      var record = records.get(i);
      var partition = new TopicPartition(record.topic(), record.partition());
      entries.add(new Entry(partition, offsetIn(answers.get(i)), record.value()));
    }
    history.writes.add(new Write(name, entries, outcome));
    return outcome;
  }

  private static long offsetIn(Future<RecordMetadata> answer) throws InterruptedException {
    try {
      return answer.isDone() ? answer.get().offset() : -1;
    } catch (ExecutionException refused) {
      return -1;
    }
  }

  private void abandon() {
    producer.close(Duration.ZERO);
    producer = null;
  }

  /** Leaves no transaction open. */
  @Override
  void close() {
    ensureProducer();
    producer.close();
  }
}
