package dev.freshet.compat.faults;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** The one member of a group of the consumer protocol, which commits after every poll. */
final class GroupReader extends Client {
  private final KafkaConsumer<String, String> consumer;

  GroupReader(String name, String topic, Setting setting) {
    super(name, setting);
    consumer = consumer(Map.of("group.id", name, "group.protocol", "consumer"));
    consumer.subscribe(List.of(topic));
  }

  @Override
  boolean step() {
    var offsets = consumer.poll(Duration.ofMillis(100)).nextOffsets();
    if (offsets.isEmpty()) {
      return false;
    }
    long askedAt = history.now();
    try {
      consumer.commitSync(offsets);
    } catch (CommitFailedException rebalanced) {
      return false;
    }
    offsets.forEach(
        (partition, next) ->
            history.saw(History.committed(name, partition), next.offset(), askedAt));
    return true;
  }

  @Override
  void close() {
    consumer.close();
  }
}
