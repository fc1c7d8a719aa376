package dev.freshet.compat.faults;

import dev.freshet.compat.faults.History.Entry;
import dev.freshet.compat.faults.History.Read;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Notes every record the moment that it can be read, and now and then where the partitions end. */
final class TailReader extends Client {
  private final List<TopicPartition> partitions;

  /** With no offset reset, a truncation below its position is an error instead of a seek. */
  private final KafkaConsumer<String, String> consumer =
      consumer(Map.of("auto.offset.reset", "none", "fetch.max.wait.ms", 100));

  TailReader(String name, List<TopicPartition> partitions, Setting setting) {
    super(name, setting);
    this.partitions = partitions;
    consumer.assign(partitions);
    partitions.forEach(partition -> consumer.seek(partition, 0));
  }

  @Override
  boolean step() {
    var polled = consumer.poll(Duration.ofMillis(100));
    polled.forEach(record -> history.reads.add(new Read(name, Entry.of(record))));
    if (random.nextInt(10) == 0) {
      long askedAt = history.now();
      consumer
          .endOffsets(partitions)
          .forEach((partition, end) -> history.saw("the end of " + partition, end, askedAt));
    }
    return !polled.isEmpty();
  }

  @Override
  void close() {
    consumer.close();
  }
}
