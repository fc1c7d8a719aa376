package dev.freshet.server.group;

import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.runtime.ManualExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The broker's own delays, three sessions long, cost no member its place. */
final class StallTest extends GroupScript {
  private static final int STALL_MS = 30_000;

  private final Client ann = new Client();
  private final Client bob = new Client();

  enum Stall {
    PAUSED_PROCESS,
    BLOCKED_EVENT_LOOP,
    BUSY_POOL,
    BLOCKED_EXECUTOR,
    QUEUED_APPEND,
    HANGING_SYNC
  }

  @ParameterizedTest
  @EnumSource
  void aSessionStandsStillAndThenRunsOn(Stall stall) {
    stableGroup(ann, bob);
    clock.advance(3000);

    suffer(stall);

    advanceWithHeartbeats(SESSION_MS - 3000 - 1000, ann);
    assertThat(memberIds()).containsExactly(ann.id, bob.id);
    advanceWithHeartbeats(1000, ann);
    assertThat(memberIds()).containsExactly(ann.id);
  }

  @ParameterizedTest
  @EnumSource
  void theRebalanceTimeoutStandsStill(Stall stall) {
    stableGroup(ann);
    bob.join();

    suffer(stall);

    advanceWithHeartbeats(REBALANCE_MS - 1000, ann);
    assertThat(now(ann.join().joined).members()).hasSize(2);
  }

  @Test
  void membersWaitingForTheirAssignmentToBeSyncedGetItAndStay() {
    ann.join();
    bob.join();
    ann.join();
    log.holdSyncs();
    ann.assign(ann, bob);

    clock.advance(STALL_MS);
    log.finishSync(NONE);
    clock.advance(SESSION_MS - 1000);

    bob.sync();
    assertThat(bob.assignment()).isEqualTo(bob.id);
    assertThat(ann.heartbeat()).isEqualTo(NONE);
  }

  @Test
  void aHeartbeatDoesNotWaitForOthersCommits() {
    stableGroup(ann, bob);
    log.holdSyncs();

    assertThat(commit(ann.claim(), "orders", 1)).isNotDone();

    assertThat(bob.heartbeat()).isEqualTo(NONE);
  }

  /** Nobody is heard from meanwhile, as when heartbeats are stuck behind a commit. */
  private void suffer(Stall stall) {
    switch (stall) {
      case PAUSED_PROCESS -> clock.jump(STALL_MS);
      case BLOCKED_EVENT_LOOP -> stall(eventLoop);
      case BUSY_POOL -> stall(pool);
      case BLOCKED_EXECUTOR -> {
        log.duringAppend = () -> clock.advance(STALL_MS);
        assertThat(ann.commit("orders", 1)).isEqualTo(NONE);
        log.duringAppend = () -> {};
      }
      case QUEUED_APPEND -> commitAcross(log::holdAppends, log::releaseAppends);
      case HANGING_SYNC -> commitAcross(log::holdSyncs, () -> log.finishSync(NONE));
    }
  }

  private void stall(ManualExecutor executor) {
    executor.stall();
    clock.advance(STALL_MS);
    executor.resume();
  }

  private void commitAcross(Runnable hold, Runnable release) {
    hold.run();
    var commit = commit(ann.claim(), "orders", 1);
    clock.advance(STALL_MS);
    release.run();
    assertThat(now(commit).error()).isEqualTo(NONE);
  }
}
