package dev.freshet.compat.access;

import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import java.util.List;
import org.apache.kafka.common.message.StreamsGroupDescribeRequestData;
import org.apache.kafka.common.message.StreamsGroupDescribeResponseData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Endpoint;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TopicInfo;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Topology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Alice may read every group, and describe the topics whose names start with "open". */
class StreamsAccessTest {
  private static final String ALICE = "alice";

  private static GuardedBroker broker;

  @BeforeAll
  static void start() throws Exception {
    broker = new GuardedBroker(List.of(ALICE)).start();
    broker.create(
        Right.group(READ, "*").allowedTo(ALICE),
        Right.topicsFrom(DESCRIBE, "open").allowedTo(ALICE));
    broker.createTopic("open");
    broker.createTopic("secret");
    broker.call(GuardedBroker.ADMIN, Scene.findCoordinator(0, "any", 4), 4);
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @Test
  void internalTopicsAreCreatedWithTheMembersRights() throws Exception {
    var request = join("creating", "open");
    request
        .topology()
        .subtopologies()
        .get(0)
        .setStateChangelogTopics(List.of(new TopicInfo().setName("open-changelog")));
    assertThat(taken(ALICE, request).status())
        .anyMatch(status -> status.statusDetail().matches(".* CREATE .* open-changelog.*"));
    assertThat(broker.admin().listTopics().names().get()).doesNotContain("open-changelog");

    broker.create(Right.topic(CREATE, "open-changelog").allowedTo(ALICE));

    Eventually.holds(() -> assertThat(taken(ALICE, request).activeTasks()).hasSize(1));
  }

  @Test
  void aGroupWithAHiddenTopicCannotBeDescribed() {
    taken(GuardedBroker.ADMIN, join("hiding", "secret"));
    taken(GuardedBroker.ADMIN, join("showing", "open"));

    StreamsGroupDescribeResponseData answer =
        broker.call(
            ALICE,
            new StreamsGroupDescribeRequestData().setGroupIds(List.of("hiding", "showing")),
            1);

    assertThat(answer.groups())
        .map(group -> group.groupId() + " " + Errors.forCode(group.errorCode()))
        .containsExactlyInAnyOrder("hiding TOPIC_AUTHORIZATION_FAILED", "showing NONE");
    assertThat(answer.toString()).doesNotContain("secret");
  }

  @Test
  @Differs("streams-hidden-topics")
  void aMemberWithAnOlderTopologyLearnsNoHiddenTopicOfTheNewer() {
    for (String topic : List.of("secret", "secret-and-missing")) {
      String group = Names.unique("group");
      var newer =
          join(group, topic).setMemberId("newer").setUserEndpoint(new Endpoint().setHost("host"));
      newer.topology().setEpoch(1);
      assertThat(taken(GuardedBroker.ADMIN, newer).toString()).contains(topic);

      assertThat(taken(ALICE, join(group, "open")).toString()).doesNotContain(topic);
    }
  }

  private static StreamsGroupHeartbeatRequestData join(String group, String source) {
    var reader = new Subtopology().setSubtopologyId("0").setSourceTopics(List.of(source));
    return new StreamsGroupHeartbeatRequestData()
        .setGroupId(group)
        .setMemberId("m")
        .setProcessId("p")
        .setRebalanceTimeoutMs(1000)
        .setEndpointInformationEpoch(-1)
        .setActiveTasks(List.of())
        .setStandbyTasks(List.of())
        .setWarmupTasks(List.of())
        .setTopology(new Topology().setSubtopologies(List.of(reader)));
  }

  /** Repeats a join until the coordinator is there to take it. */
  private static StreamsGroupHeartbeatResponseData taken(
      String user, StreamsGroupHeartbeatRequestData request) {
    var answer = new StreamsGroupHeartbeatResponseData[1];
    Eventually.holds(
        () -> {
          answer[0] = broker.call(user, request, 1);
          assertThat(Errors.forCode(answer[0].errorCode())).isEqualTo(Errors.NONE);
        });
    return answer[0];
  }
}
