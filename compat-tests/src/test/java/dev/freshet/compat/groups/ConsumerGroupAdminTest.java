package dev.freshet.compat.groups;

import static dev.freshet.compat.harness.AdminCalls.config;
import static dev.freshet.compat.harness.AdminCalls.setConfig;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.STALE_MEMBER_EPOCH;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.GroupSubscribedToTopicException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.Assignment;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.Member;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.TopicPartitions;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** The offsets, description, deletion and configs of consumer groups. */
final class ConsumerGroupAdminTest extends OneConsumerGroup {
  @Test
  void aCommitsEpochMustLieBetweenThePartitionsAndTheMembers() {
    var first = consumer().settleAt(4);
    int before = first.epoch;
    var second = consumer();
    share(first, second);
    int kept = first.owned.get(topic.id()).iterator().next();
    int moved = second.owned.get(topic.id()).iterator().next();

    assertThat(first.commit(topic, kept, before, 9)).isEqualTo(NONE);
    assertThat(first.commit(topic, kept, before - 1, 9)).isEqualTo(STALE_MEMBER_EPOCH);
    assertThat(first.commit(topic, kept, first.epoch + 1, 9)).isEqualTo(STALE_MEMBER_EPOCH);
    assertThat(first.commit(topic, moved, before, 9)).isEqualTo(STALE_MEMBER_EPOCH);
    assertThat(second.commit(topic, moved, before, 9)).isEqualTo(STALE_MEMBER_EPOCH);
    assertThat(first.commit(topic, moved, first.epoch, 10)).isEqualTo(NONE);
    assertThat(first.commit(topic, kept, first.epoch, 8)).isEqualTo(Errors.UNSUPPORTED_VERSION);
    assertThat(consumer().commit(topic, kept, first.epoch, 9)).isEqualTo(UNKNOWN_MEMBER_ID);
    assertThat(group.commit(topic, 1)).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  @SuppressWarnings("removal") // No consumer would hand out an epoch that it has left behind.
  void soMustThatOfACommitInATransaction() {
    var first = consumer().settleAt(4);
    var before = new ConsumerGroupMetadata(group.id, first.epoch, first.id, Optional.empty());
    var second = consumer();
    share(first, second);
    var kept = topic.partition(first.owned.get(topic.id()).iterator().next());
    var moved = topic.partition(second.owned.get(topic.id()).iterator().next());

    try (var producer = broker.producer(Map.of("transactional.id", group.id))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.sendOffsetsToTransaction(Map.of(kept, new OffsetAndMetadata(1)), before);
      assertThatThrownBy(
              () ->
                  producer.sendOffsetsToTransaction(
                      Map.of(moved, new OffsetAndMetadata(1)), before))
          .isInstanceOf(CommitFailedException.class);
      producer.abortTransaction();
    }
  }

  @Test
  void aFetchByAMemberNeedsItsEpoch() {
    var member = consumer().settleAt(4);

    assertThat(fetchAs(null, -1)).isEqualTo(NONE);
    assertThat(fetchAs(member.id, member.epoch)).isEqualTo(NONE);
    assertThat(fetchAs(member.id, member.epoch - 1)).isEqualTo(STALE_MEMBER_EPOCH);
    assertThat(fetchAs("stranger", member.epoch)).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  void describesAndListsAGroup() {
    var member = consumer().instance("one").settleAt(4);
    member.send(member.bareRequest().setRackId("rack"));
    var all =
        new Assignment()
            .setTopicPartitions(
                List.of(
                    new TopicPartitions()
                        .setTopicId(topic.id())
                        .setTopicName(topic.name())
                        .setPartitions(List.of(0, 1, 2, 3))));

    var described = described();

    assertThat(described.groupEpoch())
        .isEqualTo(described.assignmentEpoch())
        .isEqualTo(member.epoch);
    assertThat(described.assignorName()).isEqualTo("uniform");
    assertThat(described.authorizedOperations()).isEqualTo(3400);
    assertThat(described.members())
        .containsExactly(
            new Member()
                .setMemberId(member.id)
                .setInstanceId("one")
                .setRackId("rack")
                .setMemberEpoch(member.epoch)
                .setClientId(described.members().get(0).clientId())
                .setClientHost("/127.0.0.1")
                .setSubscribedTopicNames(List.of(topic.name()))
                .setSubscribedTopicRegex("")
                .setAssignment(all)
                .setTargetAssignment(all)
                .setMemberType((byte) 1));
    assertThat(list("CONSUMER"))
        .containsExactly(
            new ListedGroup()
                .setGroupId(group.id)
                .setProtocolType("consumer")
                .setGroupState("Stable")
                .setGroupType("consumer"));
    assertThat(list("classic")).isEmpty();
    assertError(group.describe(6).errorCode(), Errors.GROUP_ID_NOT_FOUND);
    assertThat(group.describe(6).errorMessage()).endsWith("is not a classic group.");
    assertThat(group.describe(5).groupState()).isEqualTo("Dead");
  }

  @Test
  void anEmptyGroupChangesProtocolAndKeepsItsOffsets() {
    assertThat(group.commit(topic, 5)).isEqualTo(NONE);
    assertError(described().errorCode(), Errors.GROUP_ID_NOT_FOUND);

    var member = consumer().settleAt(4);
    member.send(member.bareRequest().setMemberEpoch(-1));
    assertThat(described().groupState()).isEqualTo("Empty");
    group.settle(group.newMember());

    assertThat(list("classic")).hasSize(1);
    assertThat(group.committed(topic)).isEqualTo(5);
  }

  @Test
  void aGroupWhoseMembersAreNotConsumersIsNotUpgraded() {
    var old = group.settle(group.newMember());
    var member = consumer();

    assertThat(member.send(member.request())).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
    assertThat(old.heartbeat()).isEqualTo(NONE);
  }

  @Test
  void aClassicMemberIsAFollowerInAConsumerGroup() {
    var member = consumer().settleAt(4);
    var worker = group.newMember().subscribedTo(topic).instance("worker");
    worker.protocolType = "connect";
    var old = group.newMember().subscribedTo(topic);

    assertError(worker.join().errorCode(), Errors.INCONSISTENT_GROUP_PROTOCOL);
    assertThat(old.join().leader()).isEmpty();
    member.settleAt(2);
    assertThat(old.heartbeat()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
    assertThat(old.join().generationId()).isEqualTo(member.epoch);
    assertError(old.sync().errorCode(), NONE);
    assertThat(old.heartbeat()).isEqualTo(NONE);
    assertThat(old.commit(topic, 1)).isEqualTo(NONE);
    assertThat(described().groupState()).isEqualTo("Stable");
    old.generation--;
    assertThat(old.heartbeat()).isEqualTo(Errors.ILLEGAL_GENERATION);
    assertThat(old.commit(topic, 1)).isEqualTo(Errors.ILLEGAL_GENERATION);
    assertThat(old.leave(5)).isEqualTo(NONE);
    member.settleAt(4);
  }

  @Test
  void onlyWhatNoMemberNeedsCanBeDeleted() throws Exception {
    Topic other = broker.createTopic(1);
    var member = consumer().instance("one").settleAt(4);
    member.commit(topic, 0, member.epoch, 9);
    member.commit(other, 0, member.epoch, 9);

    try (var admin = broker.admin()) {
      var deleted =
          admin.deleteConsumerGroupOffsets(
              group.id, Set.of(topic.partition(0), other.partition(0)));
      assertThatThrownBy(deleted.partitionResult(topic.partition(0))::get)
          .hasCauseInstanceOf(GroupSubscribedToTopicException.class);
      assertThat(List.of(group.committed(topic), group.committed(other))).containsExactly(7L, -1L);
      assertThat(group.delete(2)).isEqualTo(Errors.NON_EMPTY_GROUP);

      admin
          .removeMembersFromConsumerGroup(
              group.id,
              new RemoveMembersFromConsumerGroupOptions(List.of(new MemberToRemove("one"))))
          .all()
          .get();
    }
    assertThat(group.delete(2)).isEqualTo(NONE);
    assertThat(group.committed(topic)).isEqualTo(-1);
    assertError(described().errorCode(), Errors.GROUP_ID_NOT_FOUND);
  }

  @Test
  void settingsAndGroupConfigsActAndMembersSurviveACrash() throws Exception {
    try (var own =
            BrokerProcess.create()
                .set("offsets.topic.num.partitions", 1)
                .set("group.consumer.min.session.timeout.ms", 100)
                .set("group.consumer.min.heartbeat.interval.ms", 10)
                .set("group.consumer.heartbeat.interval.ms", 40)
                .set("group.consumer.max.size", 1)
                .set("group.consumer.assignors", "range")
                .set("group.consumer.migration.policy", "disabled")
                .start();
        var ownGroup = new RawGroup(own);
        var admin = own.admin()) {
      Topic ownTopic = own.createTopic(2);
      var member = new RawConsumer(ownGroup, ownTopic).settleAt(2);
      var extra = new RawConsumer(ownGroup, ownTopic);
      assertThat(member.heartbeat().heartbeatIntervalMs()).isEqualTo(40);
      assertThat(extra.send(extra.request())).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
      assertThat(extra.send(extra.request().setServerAssignor("uniform")))
          .isEqualTo(Errors.UNSUPPORTED_ASSIGNOR);
      var before = described(ownGroup);

      own.kill();
      own.start();
      ownGroup.connect();
      assertThat(described(ownGroup)).isEqualTo(before);
      assertThat(member.send(member.bareRequest())).isEqualTo(NONE);

      var resource = new ConfigResource(ConfigResource.Type.GROUP, ownGroup.id);
      assertThat(config(admin, resource, "consumer.heartbeat.interval.ms")).isEqualTo("40");
      assertThatThrownBy(() -> setConfig(admin, resource, "consumer.session.timeout.ms", 99))
          .hasCauseInstanceOf(InvalidConfigurationException.class);
      setConfig(admin, resource, "consumer.heartbeat.interval.ms", 20);
      Eventually.holds(() -> assertThat(member.heartbeat().heartbeatIntervalMs()).isEqualTo(20));
      setConfig(admin, resource, "consumer.session.timeout.ms", 100);
      member.send(member.bareRequest());
      Eventually.holds(() -> assertThat(described(ownGroup).groupState()).isEqualTo("Empty"));
    }
  }

  private Errors fetchAs(String memberId, int epoch) {
    var asked =
        new OffsetFetchRequestGroup()
            .setGroupId(group.id)
            .setMemberId(memberId)
            .setMemberEpoch(epoch)
            .setTopics(null);
    OffsetFetchResponseData answer =
        group.call(new OffsetFetchRequestData().setGroups(List.of(asked)), 9);
    return Errors.forCode(answer.groups().get(0).errorCode());
  }

  private List<ListedGroup> list(String type) {
    ListGroupsResponseData answer =
        group.call(new ListGroupsRequestData().setTypesFilter(List.of(type)), 5);
    return answer.groups().stream().filter(listed -> listed.groupId().equals(group.id)).toList();
  }
}
