package dev.freshet.compat.tools;

import static dev.freshet.compat.tools.Tool.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.SharedBroker;
import java.util.List;
import org.junit.jupiter.api.Test;

@SharedBroker
class TopicsToolTest {
  @Test
  void createsListsAndDeletesATopic(BrokerProcess broker) {
    String name = Names.unique("topic");

    assertThat(TOPICS.run(broker, "--create --topic " + name).lines())
        .containsExactly("Created topic " + name + ".");
    Eventually.holds(() -> assertThat(TOPICS.run(broker, "--list").lines()).contains(name));
    assertThat(TOPICS.run(broker, "--create --topic " + name).failure())
        .contains("TopicExistsException", name);

    assertThat(TOPICS.run(broker, "--delete --topic " + name).lines()).isEmpty();
    Eventually.holds(() -> assertThat(TOPICS.run(broker, "--list").lines()).doesNotContain(name));
  }

  @Test
  void describesATopicAsCreatedAndGrown(BrokerProcess broker) {
    String name = Names.unique("topic");
    String topic = " --topic " + name;
    TOPICS
        .run(
            broker,
            "--create --partitions 2 --replication-factor 1 --config retention.ms=3600000" + topic)
        .assertSuccess();
    Eventually.holds(
        () -> assertThat(TOPICS.run(broker, "--alter --partitions 3" + topic).lines()).isEmpty());

    Eventually.holds(
        () -> {
          // A page of two makes the tool follow the cursor of DescribeTopicPartitions.
          List<String> rows =
              TOPICS.run(broker, "--describe --partition-size-limit-per-response 2" + topic).rows();
          assertThat(rows.get(0))
              .matches(
                  "Topic: "
                      + name
                      + " TopicId: [\\w-]{22} PartitionCount: 3 ReplicationFactor: 1 Configs: \\S+")
              .contains("retention.ms=3600000")
              .doesNotContain("cleanup.policy");
          String partition =
              "Topic: " + name + " Partition: # Leader: 1 Replicas: 1 Isr: 1 Elr: LastKnownElr:";
          assertThat(rows.subList(1, rows.size()))
              .containsExactly(
                  partition.replace('#', '0'),
                  partition.replace('#', '1'),
                  partition.replace('#', '2'));
        });
  }

  @Test
  void saysWhyAChangeIsRefused(BrokerProcess broker) {
    assertThat(
            TOPICS
                .run(broker, "--alter --partitions 1 --topic " + broker.createTopic(2).name())
                .failure())
        .contains("InvalidPartitionsException");
    assertThat(
            TOPICS
                .run(broker, "--create --replication-factor 2 --topic " + Names.unique("topic"))
                .failure())
        .contains("InvalidReplicationFactorException");
  }
}
