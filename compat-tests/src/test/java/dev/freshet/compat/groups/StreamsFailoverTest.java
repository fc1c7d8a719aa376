package dev.freshet.compat.groups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A streams group in a cluster of three. */
@Tag("heavy")
class StreamsFailoverTest {
  private static final String GROUP = "shop";

  @AutoClose
  private final ClusterProcess cluster =
      ClusterProcess.create(3)
          .set("offsets.topic.num.partitions", 1)
          .set("offsets.topic.replication.factor", 3);

  private BrokerProcess coordinator;

  @Test
  void membersKeepTheirTasksWhenTheirCoordinatorIsKilled() {
    cluster.start();
    Topic topic = cluster.createTopic(4, 3, Map.of());
    var reader =
        new Subtopology()
            .setSubtopologyId("0")
            .setSourceTopics(List.of(topic.name()))
            .setStateChangelogTopics(
                List.of(new TopicInfo().setName("shop-changelog").setReplicationFactor((short) 3)));
    var first = new RawStreamThread(GROUP, this::call, reader);
    var second = new RawStreamThread(GROUP, this::call, reader);
    first.settleAt(4, 0);
    second.heartbeat();
    first.settleAt(2, 0);
    first.heartbeat();
    second.settleAt(2, 0);
    assertThat(cluster.describe("shop-changelog", 3).replicaNodes()).hasSize(3);
    int epoch = first.epoch;
    List<Integer> tasks = first.active;

    coordinator.kill();

    assertThat(first.heartbeat().memberEpoch()).isEqualTo(epoch);
    assertThat(first.active).isEqualTo(tasks);
    second.leave(-1);
    first.settleAt(4, 0);
  }

  /** Offers a heartbeat to each living broker, until one of them is the coordinator. */
  private StreamsGroupHeartbeatResponseData call(ApiMessage request, int version) {
    List<StreamsGroupHeartbeatResponseData> answers = new ArrayList<>();
    cluster.await(
        () -> {
          for (BrokerProcess node : cluster.nodes()) {
            if (node.isAlive() && answers.isEmpty()) {
              try (var client = node.connect()) {
                client.call(new FindCoordinatorRequestData().setKey(GROUP), 3);
                StreamsGroupHeartbeatResponseData answer = client.call(request, version);
                if (!Set.of(
                        Errors.NOT_COORDINATOR,
                        Errors.COORDINATOR_NOT_AVAILABLE,
                        Errors.COORDINATOR_LOAD_IN_PROGRESS)
                    .contains(Errors.forCode(answer.errorCode()))) {
                  coordinator = node;
                  answers.add(answer);
                }
              }
            }
          }
          assertThat(answers).isNotEmpty();
        });
    return answers.get(0);
  }
}
