package dev.freshet.compat.standins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.FreshetOnly;
import dev.freshet.compat.harness.RawClient;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Topology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.junit.jupiter.api.Test;

@FreshetOnly
class OtherKindsOfGroupTest {
  private static final String RESET =
      "consumer-groups --reset-offsets --topic jobs --to-earliest --execute --group ";

  @Test
  void consumerGroupsLeavesThemOutAndNamesTheirTools() throws Exception {
    try (var broker = BrokerProcess.create().start();
        var admin = broker.admin();
        var client = broker.connect()) {
      var tool = new StandIn(broker.bootstrap());
      broker.createTopic("jobs", 1, Map.of());
      admin.alterShareGroupOffsets("queue", Map.of(new TopicPartition("jobs", 0), 0L)).all().get();
      var reader = new Subtopology().setSubtopologyId("0").setSourceTopics(List.of("jobs"));
      beat(
          client,
          new StreamsGroupHeartbeatRequestData()
              .setProcessId("process")
              .setRebalanceTimeoutMs(60_000)
              .setActiveTasks(List.of())
              .setStandbyTasks(List.of())
              .setWarmupTasks(List.of())
              .setTopology(new Topology().setSubtopologies(List.of(reader))));

      assertThat(tool.run("consumer-groups --list").lines()).isEmpty();
      for (String command : List.of("consumer-groups --describe --group ", RESET)) {
        assertThat(tool.run(command + "queue --group app").failure())
            .contains(
                "'queue': It is a share group. Use kafka-share-groups.",
                "'app': It is a streams group. Use kafka-streams-groups.");
      }

      beat(client, new StreamsGroupHeartbeatRequestData().setMemberEpoch(-1));
      assertThat(tool.run(RESET + "app").rows()).contains("app jobs 0 0");
    }
  }

  private static void beat(RawClient client, StreamsGroupHeartbeatRequestData request) {
    request.setGroupId("app").setMemberId("member");
    Eventually.holds(
        () ->
            assertThat(client.<StreamsGroupHeartbeatResponseData>call(request, 0).errorCode())
                .isZero());
  }
}
