package dev.freshet.compat.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Kafka's tools for groups, on one that uses the consumer protocol. */
@SharedBroker
class ConsumerProtocolToolsTest {
  @Test
  void listAndDescribeIt(BrokerProcess broker) {
    String group = Names.unique("group");
    Topic topic = broker.createTopic(2);
    try (var member =
        broker.consumer(
            Map.of("group.id", group, "client.id", "reader", "group.protocol", "consumer"))) {
      member.subscribe(List.of(topic.name()));
      Eventually.holds(
          () -> {
            member.poll(Duration.ofMillis(10));
            assertThat(member.assignment()).hasSize(2);
          });
      String describe = "--timeout 60000 --describe --verbose --group " + group;
      String partitions = topic.name() + ":0,1";

      assertThat(Tool.GROUPS.run(broker, "--list --consumer").rows())
          .contains(group + " Consumer consumer");
      assertThat(Tool.CONSUMER_GROUPS.run(broker, describe + " --state").rows())
          .contains(group + " " + broker.bootstrap() + " (1) uniform Stable 2 2 1");
      assertThat(Tool.CONSUMER_GROUPS.run(broker, describe + " --members").rows())
          .contains(
              String.join(
                  " ",
                  group,
                  member.groupMetadata().memberId(),
                  "/127.0.0.1 reader 2 2",
                  partitions,
                  "2",
                  partitions));
    }
  }
}
