package dev.freshet.server.group;

import static org.apache.kafka.common.protocol.Errors.FENCED_INSTANCE_ID;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.record.StoredMember;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

final class StaticMemberTest extends GroupScript {
  private final Client ann = new Client().instance("ann");
  private final Client bob = new Client().instance("bob");

  @Test
  void aReturningMemberKeepsItsAssignmentAndFencesItsOldIdAcrossARestart() {
    stableGroup(ann, bob);

    Client next = new Client().instance("bob").join();
    restart();

    next.sync();
    assertThat(next.assignment()).isEqualTo(bob.id);
    assertThat(ann.heartbeat()).isEqualTo(NONE);
    assertThat(bob.heartbeat()).isEqualTo(FENCED_INSTANCE_ID);
    assertThat(bob.commit("orders", 1)).isEqualTo(FENCED_INSTANCE_ID);
    assertThat(now(bob.join().joined).error()).isEqualTo(FENCED_INSTANCE_ID);
  }

  @Test
  void theNewIdAndTheFencingAreRevealedOnlyOnceTheyAreSafe() {
    stableGroup(ann, bob);
    log.holdSyncs();

    Client next = new Client().instance("bob").join();
    var heartbeat = groups.heartbeat(GROUP, bob.claim());
    assertThat(next.joined).isNotDone();
    assertThat(heartbeat).isNotDone();

    log.finishSync(NONE);
    assertThat(now(heartbeat)).isEqualTo(FENCED_INSTANCE_ID);
  }

  @Test
  void aReturnDuringARebalanceFencesTheWaitingJoin() {
    stableGroup(ann, bob);
    ann.join();

    Client next = new Client().instance("ann").join();
    assertThat(now(ann.joined).error()).isEqualTo(FENCED_INSTANCE_ID);
    bob.join();

    assertThat(now(bob.joined).leaderId()).isEqualTo(next.id);
  }

  @Test
  void aReturnWhileTheLeaderAssignsStartsOverSinceTheLeaderKnowsTheOldId() {
    ann.join();
    bob.join();
    ann.join();
    bob.sync();

    new Client().instance("bob").join();

    assertThat(now(bob.synced).error()).isEqualTo(FENCED_INSTANCE_ID);
    assertThat(state()).isEqualTo("PreparingRebalance");
  }

  @Test
  void aReturnThatChangesTheProtocolRebalances() {
    stableGroup(ann.supporting("range", "sticky"));

    Client next = new Client().instance("ann").supporting("sticky", "range").join();

    assertThat(now(next.joined).protocolName()).isEqualTo("sticky");
    assertThat(next.generation).isEqualTo(2);
  }

  @Test
  void aReturnThatIsTooLargeToStoreLeavesTheOldMemberInPlace() {
    stableGroup(ann, bob);
    log.maxBatchBytes = 1000;
    Client next = new Client().instance("ann");
    next.metadata = new byte[1000];

    assertThat(now(next.join().joined).error()).isEqualTo(Errors.UNKNOWN_SERVER_ERROR);

    assertThat(ann.heartbeat()).isEqualTo(NONE);
    assertThat(now(bob.join().joined).leaderId()).isEqualTo(ann.id);
  }

  @Test
  void aFullGroupTakesItsOwnMemberBack() {
    restartWith("group.max.size", 2);
    stableGroup(ann, bob);

    assertThat(now(new Client().instance("bob").join().joined).error()).isEqualTo(NONE);
  }

  @Test
  void anAbsentMemberStaysThroughARebalanceButDoesNotLead() {
    ann.sessionMs = 60_000;
    stableGroup(ann, bob);
    bob.metadata = new byte[] {1};
    bob.join();

    clock.advance(REBALANCE_MS);

    assertThat(now(bob.joined).leaderId()).isEqualTo(bob.id);
    assertThat(now(bob.joined).members())
        .extracting(StoredMember::instanceId)
        .containsExactly("ann", "bob");
  }

  @Test
  void aRebalanceOfOnlyAbsentMembersWaitsForTheirSessionsToEnd() {
    ann.sessionMs = 60_000;
    stableGroup(ann, bob);
    bob.leave();

    clock.advance(59_999);
    assertThat(state()).isEqualTo("PreparingRebalance");
    clock.advance(1);

    assertThat(state()).isEqualTo("Empty");
  }
}
