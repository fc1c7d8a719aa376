package dev.freshet.compat.tools;

import static dev.freshet.compat.harness.AdminCalls.committedOffset;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.groups.RawStreamThread;
import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.GroupRequests;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.SharedBroker;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** kafka-streams-groups and kafka-streams-application-reset, on a streams group. */
@SharedBroker
@Tag("heavy")
class StreamsToolsTest {
  @Test
  void aGroupIsListedDescribedRewoundAndDeleted(BrokerProcess broker) throws Exception {
    String group = Names.unique("app");
    String changelog = group + "-counts-changelog";
    Topic topic = broker.createTopic(1);
    var reader =
        new Subtopology()
            .setSubtopologyId("0")
            .setSourceTopics(List.of(topic.name()))
            .setStateChangelogTopics(List.of(new TopicInfo().setName(changelog)));
    Function<String, String> tool =
        arguments -> {
          Finished run =
              Tool.STREAMS_GROUPS.run(
                  broker, arguments.replace("GROUP", group).replace("TOPIC", topic.name()));
          run.assertSuccess();
          return run.out()
              .replace(group, "GROUP")
              .replace(topic.name(), "TOPIC")
              .replaceAll("\\s+", " ");
        };
    try (var client = broker.connect();
        var admin = broker.admin()) {
      client.produce(topic, 0, Batch.of("a", "b", "c"));
      GroupRequests.awaitCoordinator(client, group);
      var thread = new RawStreamThread(group, client::call, reader);
      thread.settleAt(1, 0);

      assertThat(tool.apply("--list --state Stable")).contains("GROUP Stable");
      thread.settleAt(1, 0);
      assertThat(tool.apply("--describe --group GROUP --members"))
          .contains(thread.id, "ACTIVE: 0:[0]");
      thread.settleAt(1, 0);
      assertThat(tool.apply("--describe --group GROUP --state")).contains("Stable 1");
      thread.leave(-1);
      admin
          .alterStreamsGroupOffsets(group, Map.of(topic.partition(0), new OffsetAndMetadata(3)))
          .all()
          .get();

      assertThat(
              tool.apply(
                  "--reset-offsets --group GROUP --input-topic TOPIC --to-offset 2 --execute"))
          .contains("GROUP TOPIC 0 2");
      assertThat(committedOffset(admin, group, topic.partition(0))).isEqualTo(2);

      Tool.STREAMS_APPLICATION_RESET
          .run(broker, "--application-id " + group + " --input-topics " + topic.name())
          .assertSuccess();
      assertThat(committedOffset(admin, group, topic.partition(0))).isZero();
      Eventually.holds(
          () -> assertThat(admin.listTopics().names().get()).doesNotContain(changelog));

      assertThat(tool.apply("--delete-offsets --group GROUP --input-topic TOPIC"))
          .contains("Successful");
      assertThat(tool.apply("--delete --group GROUP")).contains("was successful");
      assertThat(admin.listGroups().all().get()).noneMatch(each -> each.groupId().equals(group));
    }
  }
}
