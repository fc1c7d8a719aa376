package dev.freshet.compat.groups;

import static org.apache.kafka.common.protocol.Errors.FENCED_MEMBER_EPOCH;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Differs;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** ConsumerGroupHeartbeat, one request at a time. */
final class ConsumerHeartbeatTest extends OneConsumerGroup {
  @Test
  void aPartitionMovesOnlyOnceItsOwnerHasReportedItGone() {
    var first = consumer().settleAt(4);
    int firstEpoch = first.epoch;
    var second = consumer();
    second.heartbeat();

    first.awaitAssigned(2);
    second.heartbeat();
    assertThat(first.send(first.bareRequest())).isEqualTo(NONE);
    second.heartbeat();
    assertThat(first.epoch).isEqualTo(firstEpoch).isEqualTo(2);
    assertThat(second.assigned).isEmpty();
    assertThat(described().groupState()).isEqualTo("Reconciling");

    first.settleAt(2);
    second.heartbeat();
    assertThat(first.epoch).isEqualTo(second.epoch).isEqualTo(3);
    assertThat(second.assigned.get(topic.id()))
        .hasSize(2)
        .doesNotContainAnyElementsOf(first.assigned.get(topic.id()));
    assertThat(described().groupState()).isEqualTo("Stable");
  }

  @Test
  void aSettledMemberIsToldOnlyItsEpochAndTheInterval() {
    var member = consumer().settleAt(4);

    Eventually.holds(
        () ->
            assertThat(group.<ConsumerGroupHeartbeatResponseData>call(member.bareRequest(), 1))
                .isEqualTo(
                    new ConsumerGroupHeartbeatResponseData()
                        .setMemberId(member.id)
                        .setMemberEpoch(member.epoch)
                        .setHeartbeatIntervalMs(5000)));
  }

  @Test
  @Differs("prompt-assignment")
  void theFirstAnswerHasTheAssignmentAndAsksForAHeartbeatSoon() {
    var member = consumer();

    assertThat(member.heartbeat().heartbeatIntervalMs()).isEqualTo(50);
    assertThat(member.assigned.get(topic.id())).hasSize(4);
  }

  @Test
  void aLeaversPartitionsGoToTheOthers() {
    var first = consumer().settleAt(4);
    var second = consumer();
    share(first, second);

    ConsumerGroupHeartbeatResponseData answer =
        group.call(first.bareRequest().setMemberEpoch(-1), 1);

    assertThat(answer)
        .isEqualTo(
            new ConsumerGroupHeartbeatResponseData().setMemberId(first.id).setMemberEpoch(-1));
    second.settleAt(4);
    assertThat(first.send(first.bareRequest())).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    assertThat(first.send(first.bareRequest().setMemberEpoch(-1)))
        .isEqualTo(Errors.UNKNOWN_MEMBER_ID);
  }

  @Test
  void theEpochBeforeIsGoodOnlyFromAMemberThatUsesNothingOfOthers() {
    var first = consumer().settleAt(4);
    var stale = first.request();
    first.settleAt(4);
    consumer().heartbeat();
    first.settleAt(2);

    assertThat(first.send(stale)).isEqualTo(FENCED_MEMBER_EPOCH);
    assertThat(first.send(first.bareRequest().setMemberEpoch(first.epoch - 1)))
        .isEqualTo(FENCED_MEMBER_EPOCH);
    assertThat(first.send(first.request().setMemberEpoch(first.epoch + 1)))
        .isEqualTo(FENCED_MEMBER_EPOCH);
    assertThat(first.send(first.request().setMemberEpoch(first.epoch - 1))).isEqualTo(NONE);
    assertThat(first.send(first.request().setMemberEpoch(0).setTopicPartitions(List.of())))
        .isEqualTo(NONE);
  }

  @Test
  void aMemberThatKeepsItsPartitionsTooLongIsRemoved() {
    var first = consumer();
    first.rebalanceMs = 100;
    first.settleAt(4);
    var second = consumer();
    second.heartbeat();

    Eventually.holds(
        () -> assertThat(first.send(first.request())).isEqualTo(Errors.UNKNOWN_MEMBER_ID));
    second.settleAt(4);
  }

  @Test
  void version0IsGivenAMemberId() {
    ConsumerGroupHeartbeatResponseData answer = group.call(consumer().request().setMemberId(""), 0);

    assertThat(described().members())
        .singleElement()
        .matches(member -> member.memberId().equals(answer.memberId()));
    assertThat(Uuid.fromString(answer.memberId())).isNotEqualTo(Uuid.ZERO_UUID);
  }

  @Test
  void badRequestsAreRefusedAndCreateNoGroup() {
    var member = consumer();
    var owning =
        List.of(
            new ConsumerGroupHeartbeatRequestData.TopicPartitions()
                .setTopicId(topic.id())
                .setPartitions(List.of(0)));

    assertThat(
            List.of(
                member.request().setGroupId(""),
                member.request().setMemberId(""),
                member.request().setInstanceId(""),
                member.request().setRackId(""),
                member.request().setRebalanceTimeoutMs(-1),
                member.request().setTopicPartitions(null),
                member.request().setTopicPartitions(owning),
                member.request().setSubscribedTopicNames(null),
                member.request().setMemberEpoch(-2),
                member.request().setMemberEpoch(-3)))
        .allSatisfy(request -> assertThat(member.send(request)).isEqualTo(Errors.INVALID_REQUEST));
    assertThat(member.send(member.request().setServerAssignor("other")))
        .isEqualTo(Errors.UNSUPPORTED_ASSIGNOR);
    assertThat(member.send(member.request().setSubscribedTopicRegex("(a")))
        .isEqualTo(Errors.INVALID_REGULAR_EXPRESSION);
    assertThat(member.send(member.request().setMemberEpoch(1)))
        .isEqualTo(Errors.GROUP_ID_NOT_FOUND);
    assertThat(member.send(member.request().setMemberEpoch(-1)))
        .isEqualTo(Errors.GROUP_ID_NOT_FOUND);
    assertError(described().errorCode(), Errors.GROUP_ID_NOT_FOUND);
  }

  @Test
  void aStaticMembersNextInstanceTakesOverOnlyAfterItHasLeft() {
    var first = consumer().instance("one").settleAt(4);
    var other = consumer();
    share(first, other);
    var next = consumer().instance("one");

    assertThat(next.send(next.request())).isEqualTo(Errors.UNRELEASED_INSTANCE_ID);
    assertThat(first.send(first.bareRequest().setInstanceId("two")))
        .isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    assertThat(first.send(first.bareRequest().setMemberEpoch(-2))).isEqualTo(NONE);
    next.heartbeat();

    assertThat(next.assigned).isEqualTo(first.assigned);
    assertThat(next.epoch).isEqualTo(first.epoch);
    assertThat(first.send(first.bareRequest())).isEqualTo(Errors.FENCED_INSTANCE_ID);
    assertThat(first.send(first.bareRequest().setMemberEpoch(-2)))
        .isEqualTo(Errors.FENCED_INSTANCE_ID);
    assertThat(next.send(next.bareRequest().setMemberEpoch(-1))).isEqualTo(NONE);
    other.settleAt(4);
  }

  @Test
  @Differs("repeated-static-join")
  void aStaticMemberMayRepeatAJoinWhoseAnswerWasLost() {
    var member = consumer().instance("one");
    assertThat(member.send(member.request())).isEqualTo(NONE);

    member.settleAt(4);
  }

  @Test
  void rangeKeepsEqualPartitionNumbersTogether() {
    Topic other = broker.createTopic(4);
    var first = new RawConsumer(group, topic, other).instance("a");
    first.assignor = "range";
    first.settleAt(8);
    var second = new RawConsumer(group, topic, other).instance("b");
    second.heartbeat();

    assertThat(first.settleAt(4).assigned)
        .isEqualTo(Map.of(topic.id(), Set.of(0, 1), other.id(), Set.of(0, 1)));
    assertThat(second.settleAt(4).assigned)
        .isEqualTo(Map.of(topic.id(), Set.of(2, 3), other.id(), Set.of(2, 3)));
    assertThat(described().assignorName()).isEqualTo("range");
  }

  @Test
  void theAssignmentFollowsTopicsAsTheyComeGrowAndGo() throws Exception {
    String later = Names.unique("later");
    var member = consumer();
    member.topics = List.of(topic.name(), later);
    member.settleAt(4);

    try (var admin = broker.admin()) {
      broker.createTopic(later, 1, Map.of());
      member.settleAt(5);
      admin.createPartitions(Map.of(later, NewPartitions.increaseTo(3))).all().get();
      member.settleAt(7);
      admin.deleteTopics(List.of(topic.name())).all().get();
      member.settleAt(3);
    }
    member.topics = List.of();
    member.settleAt(0);
  }

  @Test
  void aRegexMatchesWholeNamesIncludingThoseOfInternalTopics() {
    broker.createTopic(topic.name() + "-longer", 1, Map.of());
    var member = new RawConsumer(group);
    member.regex = topic.name() + "|__consumer_off.*";

    member.settleAt(4 + 50);
  }
}
