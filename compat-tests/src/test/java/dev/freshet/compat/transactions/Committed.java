package dev.freshet.compat.transactions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** What a stock consumer with read_committed sees. */
public final class Committed {
  private Committed() {}

  /** The values of a topic's first partitions, once no transaction is open in them. */
  public static List<String> values(BrokerProcess broker, Topic topic, int partitionCount) {
    var values = new ArrayList<String>();
    var config = Map.of("isolation.level", "read_committed", "fetch.max.wait.ms", 20);
    try (var consumer = broker.consumer(config);
        var client = broker.connect()) {
      for (int index = 0; index < partitionCount; index++) {
        TopicPartition partition = topic.partition(index);
        consumer.assign(List.of(partition));
        Eventually.holds(
            () -> {
              consumer.poll(Duration.ofMillis(50)).forEach(record -> values.add(record.value()));
              assertThat(consumer.position(partition))
                  .isEqualTo(client.endOffset(topic, partition.partition()));
            });
      }
    }
    return values;
  }
}
