package dev.freshet.server.group;

import static org.apache.kafka.common.protocol.Errors.GROUP_MAX_SIZE_REACHED;
import static org.apache.kafka.common.protocol.Errors.INCONSISTENT_GROUP_PROTOCOL;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.REBALANCE_IN_PROGRESS;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.record.StoredMember;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

final class RebalanceTest extends GroupScript {
  private final Client ann = new Client();
  private final Client bob = new Client();
  private final Client eve = new Client();

  @Test
  void aNewMemberStartsARebalanceThatEndsWhenAllHaveJoined() {
    stableGroup(ann);

    bob.join();
    assertThat(bob.joined).isNotDone();
    assertThat(ann.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
    ann.join();

    assertThat(now(bob.joined).generation()).isEqualTo(2);
    assertThat(now(bob.joined).leaderId()).isEqualTo(ann.id);
    assertThat(now(bob.joined).members()).isEmpty();
    assertThat(now(ann.joined).members())
        .extracting(StoredMember::id)
        .containsExactly(ann.id, bob.id);
  }

  @Test
  void assignmentsAreHandedOutOnceTheLeadersIsSafe() {
    ann.join();
    bob.join();
    ann.join();
    bob.sync();
    log.holdSyncs();
    ann.assign(bob);
    assertThat(bob.synced).isNotDone();

    log.finishSync(NONE);

    assertThat(bob.assignment()).isEqualTo(bob.id);
    assertThat(ann.assignment()).isEmpty();
  }

  @Test
  void aJoinBeforeTheLeadersSyncSendsTheWaitingMembersBack() {
    ann.join();
    bob.join();
    ann.join();
    bob.sync();

    eve.join();

    assertThat(now(bob.synced).error()).isEqualTo(REBALANCE_IN_PROGRESS);
    ann.assign(ann, bob);
    assertThat(now(ann.synced).error()).isEqualTo(REBALANCE_IN_PROGRESS);
  }

  @Test
  void aFollowerRebalancesTheGroupOnlyWithNewMetadata() {
    stableGroup(ann, bob);

    assertThat(now(bob.join().joined).generation()).isEqualTo(2);
    assertThat(state()).isEqualTo("Stable");

    bob.metadata = new byte[] {1};
    bob.join();
    assertThat(state()).isEqualTo("PreparingRebalance");
  }

  @Test
  void theLeadersJoinAlwaysRebalancesAStableGroup() {
    stableGroup(ann, bob);
    ann.join();
    assertThat(bob.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
  }

  @Test
  void aRepeatedJoinAnswersTheOneBeforeAndCountsOnce() {
    stableGroup(ann, bob);
    var first = ann.join().joined;

    ann.join();

    assertThat(now(first).error()).isEqualTo(REBALANCE_IN_PROGRESS);
    assertThat(ann.joined).isNotDone();
  }

  @Test
  void electsTheSharedProtocolThatMostPrefer() {
    stableGroup(
        ann.supporting("mine", "range", "sticky"),
        bob.supporting("sticky", "range"),
        eve.supporting("sticky", "range"));

    assertThat(now(ann.joined).protocolName()).isEqualTo("sticky");
    assertThat(now(new Client().supporting("mine").join().joined).error())
        .isEqualTo(INCONSISTENT_GROUP_PROTOCOL);
    assertThat(state()).isEqualTo("Stable");
  }

  @Test
  void anEmptiedGroupTakesAnyProtocolType() {
    stableGroup(ann);
    bob.protocolType = "connect";
    assertThat(now(bob.join().joined).error()).isEqualTo(INCONSISTENT_GROUP_PROTOCOL);

    ann.leave();

    assertThat(now(bob.join().joined).protocolType()).isEqualTo("connect");
    assertThat(bob.generation).isEqualTo(3);
  }

  @Test
  void aSilentMemberIsRemovedWhenItsSessionEnds() {
    stableGroup(ann, bob);

    advanceWithHeartbeats(SESSION_MS - 1, bob);
    assertThat(state()).isEqualTo("Stable");
    clock.advance(1);

    assertThat(ann.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);
    assertThat(now(bob.join().joined).leaderId()).isEqualTo(bob.id);
  }

  @Test
  void commitsKeepASessionAlive() {
    stableGroup(ann);
    for (int offset = 0; offset < 3; offset++) {
      clock.advance(SESSION_MS - 1);
      assertThat(ann.commit("orders", offset)).isEqualTo(NONE);
    }
  }

  @Test
  void aWaitingMemberOutlivesItsSessionAndOneThatNeverJoinsIsLeftBehind() {
    stableGroup(ann);
    bob.join();

    advanceWithHeartbeats(REBALANCE_MS - 1, ann);
    assertThat(bob.joined).isNotDone();
    clock.advance(1);

    assertThat(now(bob.joined).members()).extracting(StoredMember::id).containsExactly(bob.id);
    clock.advance(SESSION_MS - 1);
    assertThat(bob.heartbeat()).isEqualTo(NONE);
  }

  @Test
  void aLeaderThatNeverSyncsIsRemovedAfterTheRebalanceTimeout() {
    ann.join();
    bob.join();
    ann.join();
    bob.sync();

    advanceWithHeartbeats(REBALANCE_MS, ann);

    assertThat(now(bob.synced).error()).isEqualTo(REBALANCE_IN_PROGRESS);
    assertThat(memberIds()).containsExactly(bob.id);
  }

  @Test
  void soIsAFollowerThatNeverAsksForItsAssignment() {
    ann.join();
    bob.join();
    ann.join().assign(ann, bob);

    advanceWithHeartbeats(REBALANCE_MS, ann, bob);

    assertThat(memberIds()).containsExactly(ann.id);
  }

  @Test
  void aClientThatWasGivenAnIdIsWaitedForOneSession() {
    stableGroup(ann);
    bob.sendJoin();
    assertThat(state()).isEqualTo("Stable");

    ann.join();
    clock.advance(SESSION_MS - 1);
    assertThat(ann.joined).isNotDone();
    clock.advance(1);

    assertThat(now(ann.joined).members()).hasSize(1);
    assertThat(now(bob.join().joined).error()).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  void aClientThatWasGivenAnIdCanLeave() {
    stableGroup(ann);
    bob.sendJoin();
    ann.join();

    assertThat(bob.leave()).isEqualTo(NONE);

    assertThat(now(ann.joined).error()).isEqualTo(NONE);
  }

  @Test
  void aNewMemberWaitsFiveMinutesAtMost() {
    ann.rebalanceMs = Integer.MAX_VALUE;
    stableGroup(ann);
    bob.join();

    advanceWithHeartbeats(299_999, ann);
    assertThat(bob.joined).isNotDone();
    clock.advance(1);

    assertThat(now(bob.joined).error()).isEqualTo(UNKNOWN_MEMBER_ID);
  }

  @Test
  void theInitialDelayStartsAgainWhileMembersArrive() {
    restartWith("group.initial.rebalance.delay.ms", 3000);
    ann.join();
    clock.advance(2999);
    bob.join();
    clock.advance(3000);
    assertThat(ann.joined).isNotDone();

    clock.advance(1);

    assertThat(now(ann.joined).members()).hasSize(2);
    assertThat(ann.generation).isOne();
  }

  @Test
  void theInitialDelayEndsWithTheRebalanceTimeout() {
    restartWith("group.initial.rebalance.delay.ms", 3000);
    ann.rebalanceMs = 4000;
    ann.join();
    bob.join();
    clock.advance(3999);
    eve.join();

    clock.advance(1);

    assertThat(now(ann.joined).members()).hasSize(3);
  }

  @Test
  void aGroupOverALoweredMaximumShrinksToThoseWhoJoinFirst() {
    stableGroup(ann, bob, eve);
    restartWith("group.max.size", 2);

    assertThat(ann.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
    bob.join();
    eve.join();

    assertThat(now(ann.join().joined).error()).isEqualTo(GROUP_MAX_SIZE_REACHED);
    assertThat(now(bob.joined).members()).hasSize(2);
    assertThat(now(new Client().join().joined).error()).isEqualTo(GROUP_MAX_SIZE_REACHED);
  }

  @Test
  void aStableGroupSurvivesARestartAndItsSessionsRunWithoutAnyRequest() {
    stableGroup(ann, bob, eve);
    eve.leave();
    ann.join();
    bob.join();
    ann.assign(ann, bob);
    restart();

    clock.advance(Sweeper.FIRST_PASS_DELAY_MS + SESSION_MS - 1);
    bob.sync();
    assertThat(bob.assignment()).isEqualTo(bob.id);
    assertThat(memberIds()).containsExactly(ann.id, bob.id);

    clock.advance(1);
    assertThat(memberIds()).containsExactly(bob.id);
  }

  @Test
  void aFailedWriteAnswersTheWaitingAndTheGroupGoesOnFromItsStoredGeneration() {
    stableGroup(ann);
    bob.join();

    log.failNextAppend(Errors.KAFKA_STORAGE_ERROR);
    assertThat(ann.commit("orders", 1)).isEqualTo(Errors.NOT_COORDINATOR);

    assertThat(now(bob.joined).error()).isEqualTo(Errors.NOT_COORDINATOR);
    assertThat(ann.heartbeat()).isEqualTo(NONE);
    assertThat(offsets()).isEmpty();
  }

  @Test
  void anAssignmentTooLargeToStoreFailsTheSyncAndStartsARebalance() {
    log.maxBatchBytes = 1000;
    ann.metadata = new byte[1000];
    ann.join().assign(ann);

    assertThat(now(ann.synced).error()).isEqualTo(Errors.UNKNOWN_SERVER_ERROR);
    assertThat(ann.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
    assertThat(log.replays).isOne();
  }

  @Test
  void aClientIdThatLeavesNoRoomForAMemberIdIsRefused() {
    stableGroup(ann);
    bob.clientId = "x".repeat(Short.MAX_VALUE - 36);

    assertThat(now(bob.join().joined).error()).isEqualTo(Errors.INVALID_REQUEST);
    assertThat(state()).isEqualTo("Stable");
  }

  /** Work for each member that grew with the group would take minutes here. */
  @Test
  @Timeout(60)
  void fiftyThousandMembersRebalanceWithOneRecord() {
    log.maxBatchBytes = Integer.MAX_VALUE;
    Client[] clients = Stream.generate(Client::new).limit(50_000).toArray(Client[]::new);

    stableGroup(clients);

    assertThat(log.records()).hasSize(1);
    assertThat(clients[49_999].generation).isEqualTo(2);
  }
}
