package dev.freshet.compat.groups;

import static org.apache.kafka.common.protocol.Errors.FENCED_INSTANCE_ID;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.REBALANCE_IN_PROGRESS;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupResponseData.MemberResponse;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class StaticMembershipTest extends OneGroup {
  private RawMember leader;
  private RawMember follower;

  @BeforeEach
  void settle() {
    leader = group.newMember().instance("leader");
    follower = group.newMember().instance("follower");
    group.settle(leader, follower);
  }

  @Test
  void aReturningMemberFencesItsOldIdWithoutARebalance() {
    RawMember next = group.newMember().instance("follower");

    JoinGroupResponseData answer = next.join();

    assertThat(next.id).startsWith("follower-").isNotEqualTo(follower.id);
    assertThat(answer.generationId()).isEqualTo(leader.generation);
    assertThat(answer.leader()).isEqualTo(leader.id);
    assertThat(answer.skipAssignment()).isFalse();
    assertThat(next.sync().assignment()).isEqualTo(follower.idBytes());
    assertThat(leader.heartbeat()).isEqualTo(NONE);

    assertThat(follower.heartbeat()).isEqualTo(FENCED_INSTANCE_ID);
    assertThat(follower.commit(broker.createTopic(1), 1)).isEqualTo(FENCED_INSTANCE_ID);
    assertThat(follower.leave(5)).isEqualTo(FENCED_INSTANCE_ID);
    assertError(follower.sync().errorCode(), FENCED_INSTANCE_ID);
    assertError(follower.join().errorCode(), FENCED_INSTANCE_ID);
  }

  @Test
  void aReturningLeaderIsToldToSkipTheAssignment() {
    RawMember next = group.newMember().instance("leader");

    JoinGroupResponseData answer = next.join();

    assertThat(answer.skipAssignment()).isTrue();
    assertThat(answer.leader()).isEqualTo(next.id);
    assertThat(answer.members()).extracting("groupInstanceId").containsOnly("leader", "follower");
    assertThat(next.sync().assignment()).isEqualTo(leader.idBytes());
    assertThat(follower.heartbeat()).isEqualTo(NONE);
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 8})
  void aReturningLeaderTooOldForThatIsToldThatItFollows(int version) {
    RawMember next = group.newMember().instance("leader");
    next.joinVersion = version;

    JoinGroupResponseData answer = next.join();

    assertThat(answer.leader()).isEqualTo(leader.id);
    assertThat(answer.members()).isEmpty();
    assertThat(group.state()).isEqualTo("Stable");
  }

  @Test
  void aReturnDuringARebalanceFencesTheWaitingJoin() {
    leader.sendJoin();
    group.awaitState("PreparingRebalance");

    group.newMember().instance("leader").sendJoin();

    assertError(leader.awaitJoin().errorCode(), FENCED_INSTANCE_ID);
  }

  @Test
  void anAdministratorRemovesMembersByInstanceId() {
    var request = new LeaveGroupRequestData().setGroupId(group.id);
    request.members().add(new MemberIdentity().setGroupInstanceId("follower"));
    request.members().add(new MemberIdentity().setGroupInstanceId("stranger"));
    request.members().add(new MemberIdentity());

    LeaveGroupResponseData answer = group.call(request, 5);

    assertThat(answer.members())
        .extracting(MemberResponse::groupInstanceId, member -> Errors.forCode(member.errorCode()))
        .containsExactly(
            tuple("follower", NONE),
            tuple("stranger", UNKNOWN_MEMBER_ID),
            tuple(null, UNKNOWN_MEMBER_ID));
    assertThat(follower.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);
    assertThat(leader.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
  }
}
