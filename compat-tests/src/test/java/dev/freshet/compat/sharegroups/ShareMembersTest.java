package dev.freshet.compat.sharegroups;

import static dev.freshet.compat.harness.AdminCalls.setConfig;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.GroupRequests;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

final class ShareMembersTest extends OneShareGroup {
  @Test
  void moreMembersThanPartitionsShareThem() {
    var members = Stream.generate(() -> group.join(topic)).limit(4).toList();

    Eventually.holds(
        () -> {
          members.forEach(member -> member.send(member.request()));
          assertThat(members).allSatisfy(member -> assertThat(member.partitions).hasSize(1));
          assertThat(members)
              .flatMap(member -> member.partitions)
              .containsExactlyInAnyOrder(0, 0, 1, 1);
        });

    members.subList(1, 4).forEach(RawShareGroup.Member::leave);
    members.get(0).settleAt(2);
  }

  @Test
  void describeShowsTheMembers() {
    var member = group.join(topic).settleAt(2);
    member.send(member.request().setRackId("left"));

    var described = group.describe();

    assertThat(described.groupState()).isEqualTo("Stable");
    assertThat(described.assignorName()).isEqualTo("simple");
    assertThat(described.assignmentEpoch()).isEqualTo(member.epoch);
    assertThat(described.authorizedOperations()).isEqualTo(0b1101_0100_1000);
    assertThat(described.members())
        .extracting("memberId", "memberEpoch", "rackId", "clientHost", "subscribedTopicNames")
        .containsExactly(
            tuple(member.memberId, member.epoch, "left", "/127.0.0.1", List.of(topic.name())));
    assertThat(described.members().get(0).assignment().topicPartitions())
        .extracting("topicId", "topicName", "partitions")
        .containsExactly(tuple(topic.id(), topic.name(), List.of(0, 1)));

    member.leave();
    assertThat(member.last.memberEpoch()).isEqualTo(-1);
    assertThat(group.describe().groupState()).isEqualTo("Empty");
  }

  @Test
  void aHeartbeatThatCannotBeRightIsRefused() {
    var stranger = group.new Member();
    assertThat(stranger.send(stranger.request())).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(stranger.send(stranger.request().setMemberEpoch(1)))
        .isEqualTo(Errors.GROUP_ID_NOT_FOUND);

    var member = group.join(topic).settleAt(2);

    assertThat(stranger.send(stranger.request().setMemberEpoch(1)))
        .isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    assertThat(stranger.send(stranger.request().setMemberEpoch(-1)))
        .isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    assertThat(member.send(member.request().setMemberEpoch(-2))).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(member.send(member.request().setMemberId(""))).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(member.send(member.request().setRackId(""))).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(member.send(member.request().setMemberEpoch(member.epoch + 1)))
        .isEqualTo(Errors.FENCED_MEMBER_EPOCH);
  }

  @Test
  void aPartitionThatIsAddedLaterIsDeliveredFromItsFirstRecord() throws Exception {
    var member = group.join(topic).settleAt(2);
    try (var admin = broker.admin()) {
      admin.createPartitions(Map.of(topic.name(), NewPartitions.increaseTo(3))).all().get();
    }

    member.settleAt(3);

    assertThat(group.offsets(1, topic.name(), 0, 2).topics().get(0).partitions())
        .extracting("partitionIndex", "startOffset")
        .containsExactlyInAnyOrder(tuple(0, -1L), tuple(2, 0L));
  }

  @Test
  void aGroupHasItsOwnHeartbeatIntervalWithinTheBrokersBounds() throws Exception {
    var member = group.join(topic);

    assertThatThrownBy(() -> setHeartbeatInterval("4999"))
        .hasCauseInstanceOf(InvalidConfigurationException.class);
    setHeartbeatInterval("6000");

    Eventually.holds(
        () -> assertThat(member.settleAt(2).last.heartbeatIntervalMs()).isEqualTo(6000));
  }

  @Test
  @Differs("prompt-assignment")
  void aMemberThatWaitsForPartitionsIsAskedBackSoon() {
    assertThat(group.join(topic).last.heartbeatIntervalMs()).isEqualTo(50);
  }

  @Test
  void listGroupsFiltersByTypeAndState() throws Exception {
    var member = group.join(topic);
    assertThat(listed(ListGroupsOptions.forShareGroups().inGroupStates(Set.of(GroupState.STABLE))))
        .containsExactly(
            new GroupListing(
                group.id, Optional.of(GroupType.SHARE), "share", Optional.of(GroupState.STABLE)));
    assertThat(listed(ListGroupsOptions.forConsumerGroups())).isEmpty();
    assertThat(listed(new ListGroupsOptions().inGroupStates(Set.of(GroupState.EMPTY)))).isEmpty();

    member.leave();

    assertThat(listed(new ListGroupsOptions().inGroupStates(Set.of(GroupState.EMPTY)))).hasSize(1);
  }

  @Test
  void evenAnEmptyShareGroupKeepsConsumersOutOfItsId() {
    group.join(topic).leave();
    var classic =
        new JoinGroupRequestData()
            .setGroupId(group.id)
            .setProtocolType("consumer")
            .setSessionTimeoutMs(30_000);
    classic.protocols().add(new JoinGroupRequestProtocol().setName("range"));
    var modern = GroupRequests.join(group.id, "m", topic.name());

    assertError(
        group.client.<JoinGroupResponseData>call(classic, 9).errorCode(),
        Errors.INCONSISTENT_GROUP_PROTOCOL);
    assertError(
        group.client.<ConsumerGroupHeartbeatResponseData>call(modern, 1).errorCode(),
        Errors.GROUP_ID_NOT_FOUND);
    assertError(commit(), Errors.GROUP_ID_NOT_FOUND);
    assertError(
        group
            .client
            .<OffsetDeleteResponseData>call(new OffsetDeleteRequestData().setGroupId(group.id), 0)
            .errorCode(),
        Errors.GROUP_ID_NOT_FOUND);
    DescribeGroupsResponseData described =
        group.client.call(new DescribeGroupsRequestData().setGroups(List.of(group.id)), 6);
    assertError(described.groups().get(0).errorCode(), Errors.GROUP_ID_NOT_FOUND);
    assertThat(group.describe().groupState()).isEqualTo("Empty");
  }

  @Test
  void anIdWithCommittedOffsetsIsNoShareGroup() {
    assertError(commit(), Errors.NONE);
    var member = group.new Member();

    assertThat(member.send(member.request().setSubscribedTopicNames(List.of(topic.name()))))
        .isEqualTo(Errors.GROUP_ID_NOT_FOUND);
    assertThat(member.last.errorMessage())
        .isEqualTo("Group " + group.id + " is not a share group.");
    assertError(group.alter(topic.name(), 0, 0).errorCode(), Errors.GROUP_ID_NOT_FOUND);
  }

  private void setHeartbeatInterval(String ms) throws Exception {
    try (var admin = broker.admin()) {
      var resource = new ConfigResource(ConfigResource.Type.GROUP, group.id);
      setConfig(admin, resource, "share.heartbeat.interval.ms", ms);
    }
  }

  private short commit() {
    var offsets =
        new OffsetCommitRequestTopic()
            .setName(topic.name())
            .setPartitions(List.of(new OffsetCommitRequestPartition()));
    OffsetCommitResponseData answer =
        group.client.call(
            new OffsetCommitRequestData().setGroupId(group.id).setTopics(List.of(offsets)), 9);
    return answer.topics().get(0).partitions().get(0).errorCode();
  }

  private List<GroupListing> listed(ListGroupsOptions options) throws Exception {
    try (var admin = broker.admin()) {
      return admin.listGroups(options).all().get().stream()
          .filter(each -> each.groupId().equals(group.id))
          .toList();
    }
  }
}
