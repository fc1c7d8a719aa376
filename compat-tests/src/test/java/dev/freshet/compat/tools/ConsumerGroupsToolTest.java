package dev.freshet.compat.tools;

import static dev.freshet.compat.tools.Tool.CONSUMER_GROUPS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test has a group at offset 1 of 3 in partition 0, and at 2 of 2 in partition 1. */
@SharedBroker
class ConsumerGroupsToolTest {
  private final String group = Names.unique("group");
  private final BrokerProcess broker;
  private final Topic topic;
  private final KafkaConsumer<String, String> member;

  ConsumerGroupsToolTest(BrokerProcess broker) {
    this.broker = broker;
    this.topic = broker.createTopic(2);
    this.member = broker.consumer(Map.of("group.id", group, "client.id", "reader"));
  }

  @BeforeEach
  void joinAndCommit() {
    try (var client = broker.connect()) {
      client.produce(topic, 0, Batch.of("a", "b", "c"));
      client.produce(topic, 1, Batch.of("d", "e"));
    }
    member.subscribe(List.of(topic.name()));
    Eventually.holds(() -> assertThat(member.poll(Duration.ofMillis(100))).isNotEmpty());
    member.commitSync(
        Map.of(
            topic.partition(0),
            new OffsetAndMetadata(1),
            topic.partition(1),
            new OffsetAndMetadata(2)));
  }

  @AfterEach
  void leave() {
    member.close();
  }

  @Test
  void describesALiveGroup() {
    String owner = member.groupMetadata().memberId() + " /127.0.0.1 reader";

    assertThat(CONSUMER_GROUPS.run(broker, "--list --state stable --type classic").rows())
        .contains(group + " Classic Stable");
    assertThat(table("--describe"))
        .containsExactlyInAnyOrder(row("0 1 3 2 " + owner), row("1 2 2 0 " + owner));
    assertThat(table("--describe --members --verbose"))
        .containsExactly(group + " " + owner + " 2 - " + topic.name() + ":0,1 - -");
    assertThat(table("--describe --state"))
        .containsExactly(group + " " + broker.bootstrap() + " (1) range Stable 1");
  }

  @Test
  void leavesALiveGroupAsItIs() {
    assertThat(run("--delete").out()).contains("GroupNotEmptyException");
    assertThat(run("--delete-offsets --topic " + topic.name()).out())
        .contains("actively subscribed");
    assertThat(run("--reset-offsets --all-topics --to-earliest --execute").out())
        .contains("the current state is Stable");

    assertThat(table("--describe")).anyMatch(row -> row.startsWith(row("0 1 3 2 ")));
  }

  @Test
  void resetsTheOffsetsOfAnEmptyGroup() {
    leave();

    assertThat(table("--describe --state"))
        .containsExactly(group + " " + broker.bootstrap() + " (1) - Empty 0");
    assertThat(table("--reset-offsets --all-topics --to-earliest --execute"))
        .containsExactlyInAnyOrder(row("0 0"), row("1 0"));
    assertThat(table("--reset-offsets --shift-by 2 --execute --topic " + topic.name() + ":0"))
        .containsExactly(row("0 2"));
    assertThat(table("--describe"))
        .containsExactlyInAnyOrder(row("0 2 3 1 - - -"), row("1 0 2 2 - - -"));
  }

  @Test
  void deletesOffsetsAndThenTheGroup() {
    leave();

    assertThat(run("--delete-offsets --topic " + topic.name() + ":0").rows())
        .contains(topic.name() + " 0 Successful");
    assertThat(table("--describe")).containsExactly(row("1 2 2 0 - - -"));
    assertThat(CONSUMER_GROUPS.run(broker, "--list").lines()).contains(group);

    assertThat(run("--delete").lines()).singleElement(STRING).contains(group, "was successful");
    assertThat(CONSUMER_GROUPS.run(broker, "--list").lines()).doesNotContain(group);
    assertThat(run("--describe").out()).contains("GroupIdNotFoundException");
  }

  private Finished run(String arguments) {
    return CONSUMER_GROUPS.run(broker, "--timeout 60000 --group " + group + " " + arguments);
  }

  /** The rows under the heading. */
  private List<String> table(String arguments) {
    List<String> rows = run(arguments).rows();
    assertThat(rows).first(STRING).startsWith("GROUP ");
    return rows.subList(1, rows.size());
  }

  private String row(String columns) {
    return group + " " + topic.name() + " " + columns;
  }
}
