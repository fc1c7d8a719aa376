package dev.freshet.compat.faults;

import dev.freshet.compat.faults.History.Outcome;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Writes a few records to random partitions in each transaction. */
final class TransactionalWriter extends TransactionalClient {
  private final String topic;
  private long sent;

  TransactionalWriter(String name, String topic, Setting setting) {
    super(name, setting);
    this.topic = topic;
  }

  @Override
  boolean step() throws InterruptedException {
    List<ProducerRecord<String, String>> records = new ArrayList<>();
    for (int left = random.nextInt(5); left >= 0; left--) {
      records.add(
          new ProducerRecord<>(topic, random.nextInt(PARTITIONS), null, name + "-" + sent++));
    }
    return transact(records, producer -> {}) == Outcome.ACKNOWLEDGED;
  }
}
