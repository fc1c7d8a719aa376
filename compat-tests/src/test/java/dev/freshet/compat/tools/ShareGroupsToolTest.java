package dev.freshet.compat.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Kafka's tools manage a share group, and read what its coordinators stored. */
@Tag("heavy")
class ShareGroupsToolTest {
  private static final String STATES = "__share_group_state";

  @AutoClose
  private final BrokerProcess broker =
      BrokerProcess.create()
          .set("offsets.topic.num.partitions", 1)
          .set("share.coordinator.state.topic.num.partitions", 1);

  @Test
  void fromResetToDeletion() {
    Topic topic = broker.start().createTopic("jobs", 1, Map.of());
    try (var client = broker.connect()) {
      client.produce(topic, 0, Batch.of("a", "b", "c", "d", "e"));
    }

    assertThat(tool("--group workers --topic jobs --reset-offsets --to-earliest --execute"))
        .contains("workers jobs 0 0");
    assertThat(tool("--describe --group workers")).contains("workers jobs 0 0 5");
    var config = broker.clientConfig(Map.of("group.id", "workers", "client.id", "worker"));
    try (var consumer =
        new KafkaShareConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of("jobs"));
      Eventually.holds(() -> assertThat(consumer.poll(Duration.ofMillis(100))).hasSize(5));
      consumer.commitSync();
      assertThat(tool("--describe --group workers --members"))
          .anyMatch(row -> row.matches("workers \\S+ /127.0.0.1 worker 1 jobs:0"));
      assertThat(tool("--list --state")).contains("workers Stable");
    }
    // Kafka stores a new start offset only with the next acknowledgement.
    int start = broker.kind() == BrokerKind.KAFKA ? 0 : 5;
    assertThat(tool("--describe --group workers")).contains("workers jobs 0 " + start + " 0");
    assertThat(tool("--delete-offsets --group workers --topic jobs")).contains("jobs Successful");
    assertThat(tool("--delete --group workers")).anyMatch(row -> row.endsWith("was successful."));

    String key = "{\"groupId\":\"workers\",\"topicId\":\"" + topic.id() + "\",\"partition\":0}";
    assertThat(dump(STATES, "--share-group-state-decoder"))
        .anySatisfy(line -> assertThat(line).contains("\"type\":\"0\"", key, "\"startOffset\":0"))
        .anySatisfy(line -> assertThat(line).contains("\"type\":\"1\"", key))
        .anySatisfy(line -> assertThat(line).contains(key).endsWith("<DELETE>"));
    assertThat(dump("__consumer_offsets", "--offsets-decoder"))
        .anySatisfy(
            line ->
                assertThat(line).contains("\"type\":\"10\"", "\"subscribedTopicNames\":[\"jobs\"]"))
        .anySatisfy(line -> assertThat(line).contains("\"type\":\"15\"", "\"topicName\":\"jobs\""))
        .anySatisfy(line -> assertThat(line).contains("\"type\":\"11\"").endsWith("<DELETE>"));
  }

  private List<String> tool(String arguments) {
    return Tool.SHARE_GROUPS.run(broker, arguments).rows();
  }

  private List<String> dump(String topic, String decoder) {
    return PartitionFolder.dump(new PartitionFolder(broker, topic).files(".log"), decoder);
  }
}
