package dev.freshet.compat.groups;

import static org.apache.kafka.common.protocol.Errors.ILLEGAL_GENERATION;
import static org.apache.kafka.common.protocol.Errors.INCONSISTENT_GROUP_PROTOCOL;
import static org.apache.kafka.common.protocol.Errors.INVALID_GROUP_ID;
import static org.apache.kafka.common.protocol.Errors.INVALID_SESSION_TIMEOUT;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.REBALANCE_IN_PROGRESS;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.freshet.compat.harness.Versions;
import java.time.Duration;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Joining, syncing, heartbeats and leaving. */
final class MembershipTest extends OneGroup {
  static IntStream joinVersions() {
    return Versions.of(ApiKeys.JOIN_GROUP);
  }

  static IntStream syncVersions() {
    return Versions.of(ApiKeys.SYNC_GROUP);
  }

  static IntStream heartbeatVersions() {
    return Versions.of(ApiKeys.HEARTBEAT);
  }

  static IntStream leaveVersions() {
    return Versions.of(ApiKeys.LEAVE_GROUP);
  }

  @ParameterizedTest
  @MethodSource("joinVersions")
  void theFirstMemberLeads(int version) {
    RawMember member = group.newMember();
    member.joinVersion = version;

    JoinGroupResponseData answer = member.join();

    assertError(answer.errorCode(), NONE);
    assertThat(member.id).startsWith("raw-").isEqualTo(answer.leader());
    assertThat(answer.generationId()).isOne();
    assertThat(answer.protocolName()).isEqualTo("range");
    assertThat(answer.protocolType()).isEqualTo(version >= 7 ? "consumer" : null);
    assertThat(answer.members())
        .extracting("memberId", "metadata")
        .containsExactly(tuple(member.id, member.metadata));
  }

  @ParameterizedTest
  @MethodSource("joinVersions")
  void aJoinWithAnIdThatWasNeverGivenIsRefused(int version) {
    group.settle(group.newMember());

    JoinGroupResponseData answer =
        group.call(group.newMember().joinRequest().setMemberId("made-up"), version);

    assertError(answer.errorCode(), UNKNOWN_MEMBER_ID);
    assertThat(answer.generationId()).isEqualTo(-1);
    assertThat(answer.protocolName()).isEqualTo(version >= 7 ? null : "");
  }

  @Test
  void badJoinsAreRefusedAndCreateNoGroup() {
    RawMember member = group.newMember();

    assertRefused(member.joinRequest().setGroupId(""), INVALID_GROUP_ID);
    assertRefused(member.joinRequest().setSessionTimeoutMs(5999), INVALID_SESSION_TIMEOUT);
    assertRefused(member.joinRequest().setSessionTimeoutMs(1_800_001), INVALID_SESSION_TIMEOUT);
    assertRefused(member.joinRequest().setMemberId("made-up"), UNKNOWN_MEMBER_ID);

    assertThat(group.state()).isEqualTo("Dead");
  }

  @Test
  void aJoinNeedsAProtocolInCommon() {
    RawMember other = group.newMember();
    assertRefused(other.joinRequest().setProtocolType(""), INCONSISTENT_GROUP_PROTOCOL);
    var withNone = other.joinRequest();
    withNone.protocols().clear();
    assertRefused(withNone, INCONSISTENT_GROUP_PROTOCOL);

    group.settle(group.newMember());
    assertRefused(other.joinRequest().setProtocolType("connect"), INCONSISTENT_GROUP_PROTOCOL);
    other.protocol = "sticky";
    assertRefused(other.joinRequest(), INCONSISTENT_GROUP_PROTOCOL);

    assertThat(group.state()).isEqualTo("Stable");
  }

  /** The members share a client id, and neither their metadata nor their assignments parse. */
  @ParameterizedTest
  @MethodSource("syncVersions")
  void aFollowersSyncWaitsForTheLeaders(int version) {
    RawMember leader = group.newMember();
    RawMember follower = group.newMember();
    leader.syncVersion = version;
    follower.syncVersion = version;
    group.joinBoth(leader, follower);

    follower.sendSync(leader);
    assertThat(follower.client.staysSilentFor(Duration.ofMillis(100))).isTrue();
    leader.sendSync(follower);

    SyncGroupResponseData answer = follower.awaitSync();
    assertThat(answer.assignment()).isEqualTo(follower.idBytes());
    assertThat(answer.protocolName()).isEqualTo(version >= 5 ? "range" : null);
    assertThat(leader.awaitSync().assignment()).isEmpty();
    assertThat(follower.sync().assignment()).isEqualTo(follower.idBytes());
  }

  @Test
  void onlyTheLeaderIsShownTheMembers() {
    RawMember leader = group.settle(group.newMember());
    RawMember follower = group.newMember();
    follower.metadata = new byte[0];
    follower.sendJoin();
    group.awaitState("PreparingRebalance");

    assertThat(leader.join().members())
        .extracting("memberId", "metadata")
        .containsExactlyInAnyOrder(
            tuple(leader.id, leader.metadata), tuple(follower.id, follower.metadata));
    JoinGroupResponseData answer = follower.awaitJoin();
    assertThat(answer.members()).isEmpty();
    assertThat(answer.leader()).isEqualTo(leader.id);
    assertThat(answer.generationId()).isEqualTo(2);
  }

  @Test
  void badSyncsAreRefused() {
    RawMember member = group.newMember();
    assertRefused(member.syncRequest(), UNKNOWN_MEMBER_ID);
    group.settle(member);

    assertRefused(member.syncRequest().setGroupId(""), INVALID_GROUP_ID);
    assertRefused(member.syncRequest().setMemberId("made-up"), UNKNOWN_MEMBER_ID);
    assertRefused(member.syncRequest().setGenerationId(2), ILLEGAL_GENERATION);
    assertRefused(member.syncRequest().setProtocolName("sticky"), INCONSISTENT_GROUP_PROTOCOL);
    assertRefused(member.syncRequest().setProtocolType(null), INCONSISTENT_GROUP_PROTOCOL);

    group.newMember().sendJoin();
    group.awaitState("PreparingRebalance");
    assertRefused(member.syncRequest(), REBALANCE_IN_PROGRESS);
  }

  @ParameterizedTest
  @MethodSource("heartbeatVersions")
  void aHeartbeatTellsWhatToDoNext(int version) {
    RawMember member = group.newMember();
    assertThat(member.heartbeat(version)).isEqualTo(UNKNOWN_MEMBER_ID);
    member.join();
    assertThat(member.heartbeat(version)).isEqualTo(NONE);

    group.newMember().sendJoin();
    group.awaitState("PreparingRebalance");
    assertThat(member.heartbeat(version)).isEqualTo(REBALANCE_IN_PROGRESS);

    member.generation++;
    assertThat(member.heartbeat(version)).isEqualTo(ILLEGAL_GENERATION);
  }

  @ParameterizedTest
  @MethodSource("leaveVersions")
  void leavingRebalancesTheRest(int version) {
    RawMember leader = group.newMember();
    RawMember follower = group.newMember();
    assertThat(leader.leave(version)).isEqualTo(UNKNOWN_MEMBER_ID);
    group.settle(leader, follower);

    assertThat(leader.leave(version)).isEqualTo(NONE);

    assertThat(leader.leave(version)).isEqualTo(UNKNOWN_MEMBER_ID);
    assertThat(follower.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
    assertThat(follower.join().leader()).isEqualTo(follower.id);
    assertThat(follower.leave(version)).isEqualTo(NONE);
    assertThat(group.state()).isEqualTo("Empty");
  }

  @Test
  void aMemberThatDoesNotJoinInTimeIsLeftBehind() {
    RawMember slow = group.newMember();
    RawMember prompt = group.newMember();
    slow.rebalanceMs = 500;
    prompt.rebalanceMs = 500;
    slow.join();
    slow.sendSync(slow);
    slow.awaitSync();

    assertThat(prompt.join().members()).extracting("memberId").containsExactly(prompt.id);
    assertThat(slow.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  void aSilentMemberExpiresButOneThatWaitsLongerDoesNot() {
    RawMember silent = group.newMember();
    RawMember waiting = group.newMember();
    silent.sessionMs = 7000;
    waiting.sessionMs = 6000;
    group.settle(silent);

    assertThat(waiting.join().members()).extracting("memberId").containsExactly(waiting.id);
    assertThat(silent.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  private void assertRefused(JoinGroupRequestData request, Errors expected) {
    assertError(group.<JoinGroupResponseData>call(request, 9).errorCode(), expected);
  }

  private void assertRefused(SyncGroupRequestData request, Errors expected) {
    assertError(group.<SyncGroupResponseData>call(request, 5).errorCode(), expected);
  }
}
