package dev.freshet.compat.access;

import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestPartition;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData.DescribeShareGroupOffsetsRequestGroup;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData.DescribeShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData.DescribeShareGroupOffsetsResponseTopic;
import org.apache.kafka.common.message.ShareGroupDescribeRequestData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * Alice may use every group, and sees only one of the two topics in which a share group has state.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ShareTopicsHiddenTest {
  private static final String ALICE = "alice";
  private static final String GROUP = "workers";

  @AutoClose private final GuardedBroker broker = new GuardedBroker(List.of(ALICE));

  @BeforeAll
  void giveTheGroupStateInBothTopics() throws Exception {
    broker.process.set("share.coordinator.state.topic.num.partitions", 1);
    Topic open = broker.start().createTopic("open");
    Topic secret = broker.createTopic("secret");
    broker.create(
        Right.group(READ, "*").allowedTo(ALICE), Right.topic(READ, "open").allowedTo(ALICE));
    broker
        .admin()
        .alterShareGroupOffsets(GROUP, Map.of(open.partition(0), 0L, secret.partition(0), 0L))
        .all()
        .get();
    Eventually.holds(() -> assertThat(offsets(GuardedBroker.ADMIN, null)).hasSize(2));
  }

  @Test
  void allOffsetsAreThoseOfTheVisibleTopics() {
    assertThat(offsets(ALICE, null)).extracting("topicName").containsExactly("open");
  }

  @Test
  void theOffsetsOfAHiddenTopicLookLikeThoseOfAMissingOne() {
    var hidden = offsets(ALICE, "secret").get(0);

    assertThat(hidden.partitions().get(0).errorCode())
        .isEqualTo(Errors.TOPIC_AUTHORIZATION_FAILED.code());
    assertThat(hidden.setTopicName("missing")).isEqualTo(offsets(ALICE, "missing").get(0));
  }

  @Test
  void aGroupThatIsAssignedAHiddenTopicIsNotDescribed() {
    var join =
        new ShareGroupHeartbeatRequestData()
            .setGroupId("busy")
            .setMemberId("m")
            .setSubscribedTopicNames(List.of("secret"));
    Eventually.holds(
        () -> {
          ShareGroupHeartbeatResponseData answer = broker.call(GuardedBroker.ADMIN, join, 1);
          assertThat(answer.errorCode()).isZero();
          assertThat(answer.assignment().topicPartitions()).isNotEmpty();
        });

    ShareGroupDescribeResponseData answer =
        broker.call(ALICE, new ShareGroupDescribeRequestData().setGroupIds(List.of("busy")), 1);

    assertThat(answer.groups().get(0).errorCode())
        .isEqualTo(Errors.TOPIC_AUTHORIZATION_FAILED.code());
    assertThat(answer.toString()).doesNotContain("secret");
  }

  @Test
  @Differs("hidden-topics")
  void neitherARefusedAlterationNorASubscriptionRevealsATopic() {
    var alter = new AlterShareGroupOffsetsRequestData().setGroupId(GROUP);
    alter
        .topics()
        .add(
            new AlterShareGroupOffsetsRequestTopic()
                .setTopicName("secret")
                .setPartitions(List.of(new AlterShareGroupOffsetsRequestPartition())));
    var join =
        new ShareGroupHeartbeatRequestData()
            .setGroupId("waiting")
            .setMemberId("m")
            .setSubscribedTopicNames(List.of("open", "planned"));
    broker.call(GuardedBroker.ADMIN, join, 1);

    AlterShareGroupOffsetsResponseData refusal = broker.call(ALICE, alter, 0);
    ShareGroupDescribeResponseData described =
        broker.call(ALICE, new ShareGroupDescribeRequestData().setGroupIds(List.of("waiting")), 1);

    assertThat(refusal.responses()).extracting("topicId").containsExactly(Uuid.ZERO_UUID);
    assertThat(described.groups().get(0).members().get(0).subscribedTopicNames())
        .containsExactly("open");
  }

  private List<DescribeShareGroupOffsetsResponseTopic> offsets(String user, String topic) {
    var asked =
        new DescribeShareGroupOffsetsRequestTopic().setTopicName(topic).setPartitions(List.of(0));
    var group =
        new DescribeShareGroupOffsetsRequestGroup()
            .setGroupId(GROUP)
            .setTopics(topic == null ? null : List.of(asked));
    var request = new DescribeShareGroupOffsetsRequestData().setGroups(List.of(group));
    return broker
        .<DescribeShareGroupOffsetsResponseData>call(user, request, 1)
        .groups()
        .get(0)
        .topics();
  }
}
