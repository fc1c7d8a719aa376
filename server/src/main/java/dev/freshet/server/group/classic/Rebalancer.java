package dev.freshet.server.group.classic;

import static dev.freshet.server.config.ConfigException.printable;

import dev.freshet.server.coordinator.Demand;
import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.runtime.Clock;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves classic groups through their phases, and removes the members that fall behind. */
final class Rebalancer {
  /**
   * How long a new member may wait for its first generation. An old client that gives up on a join
   * tries again as yet another member, and each would otherwise stay until the rebalance ends.
   */
  private static final long NEW_MEMBER_TIMEOUT_MS = 5 * 60 * 1000;

  private static final Logger LOG = LoggerFactory.getLogger(Rebalancer.class);

  private final Effects<GroupRecord> effects;
  private final int initialDelayMs;

  Rebalancer(Effects<GroupRecord> effects, int initialDelayMs) {
    this.effects = effects;
    this.initialDelayMs = initialDelayMs;
  }

  /** Begins a rebalance unless one is collecting joins, and ends that wait if all have joined. */
  void rebalance(ClassicGroup group) {
    if (group.phase != Phase.JOINING) {
      beginJoining(group);
    }
    endJoiningIfComplete(group);
  }

  /** Takes the leader's assignment, and passes it on to the members that are waiting for it. */
  void assign(ClassicGroup group, Map<String, byte[]> assignments) {
    if (group.settle(member -> assignments.getOrDefault(member.id, Member.NO_BYTES))) {
      answerSyncs(group, group::syncResult);
    } else if (!effects.admits(Demand.UPKEEP)) {
      answerSyncs(group, member -> SyncResult.failed(Errors.POLICY_VIOLATION));
      rebalance(group);
    } else {
      LOG.warn(
          "The assignment of group {} is too large to store. Raise max.message.bytes of"
              + " __consumer_offsets.",
          printable(group.id));
      answerSyncs(group, member -> SyncResult.failed(Errors.UNKNOWN_SERVER_ERROR));
      rebalance(group);
    }
  }

  /** Starts a member's session, or starts it again with a new timeout. */
  void startSession(ClassicGroup group, Member member) {
    group.touch(member);
    checkSessionAfter(member.profile.sessionTimeoutMs(), group, member);
  }

  /** Takes time off a member's session, and returns what is left; if that ends it, "for ever". */
  long ageSession(ClassicGroup group, Member member, long byMs) {
    member.lastSeenMs -= byMs;
    long leftMs = member.lastSeenMs + member.profile.sessionTimeoutMs() - effects.sessionTimeMs();
    if (leftMs > 0) {
      checkSessionAfter(leftMs, group, member);
      return leftMs;
    }
    evict(group, member, "was silent while the clock was moved past its session");
    rebalance(group);
    return Long.MAX_VALUE;
  }

  /** Holds a rebalance open for a client that was given an id, for one session at most. */
  void expect(ClassicGroup group, String memberId, int sessionTimeoutMs) {
    Runnable giveUp =
        () -> {
          stopExpecting(group, memberId);
          endJoiningIfComplete(group);
        };
    group.pendingIds.put(memberId, effects.schedule(sessionTimeoutMs, giveUp));
    effects.hold(heapBytesOfPending(memberId));
  }

  /** Stops waiting for a client that was given an id, and tells whether it was expected. */
  boolean stopExpecting(ClassicGroup group, String memberId) {
    Clock.Timer timer = group.pendingIds.remove(memberId);
    if (timer != null) {
      timer.cancel();
      effects.hold(-heapBytesOfPending(memberId));
    }
    return timer != null;
  }

  void endJoiningIfComplete(ClassicGroup group) {
    if (group.phase == Phase.JOINING
        && !group.inInitialDelay
        && group.roster.joinedCount() == group.roster.size()
        && group.pendingIds.isEmpty()) {
      endJoining(group);
    }
  }

  private void beginJoining(ClassicGroup group) {
    boolean wasEmpty = group.phase == Phase.EMPTY;
    group.phase = Phase.JOINING;
    answerSyncs(group, member -> SyncResult.failed(Errors.REBALANCE_IN_PROGRESS));
    int timeoutMs = group.roster.longestRebalanceTimeoutMs();
    if (!wasEmpty) {
      setPhaseTimer(group, timeoutMs, () -> endJoining(group));
    } else if (initialDelayMs > 0) {
      group.inInitialDelay = true;
      delayFirstGeneration(group, initialDelayMs, timeoutMs - initialDelayMs);
    } else {
      endJoining(group);
    }
  }

  /** Waits again as long as members keep arriving, up to the rebalance timeout. */
  private void delayFirstGeneration(ClassicGroup group, int delayMs, int remainingMs) {
    int sizeBefore = group.roster.size();
    setPhaseTimer(
        group,
        delayMs,
        () -> {
          if (group.roster.size() > sizeBefore && remainingMs > 0) {
            int nextMs = Math.min(initialDelayMs, remainingMs);
            delayFirstGeneration(group, nextMs, remainingMs - nextMs);
          } else {
            endJoining(group);
          }
        });
  }

  /** Starts the next generation with the members that have joined, and the static ones. */
  private void endJoining(ClassicGroup group) {
    group.phaseTimer.cancel();
    group.inInitialDelay = false;
    Member leader = null;
    for (Member member : group.roster.list()) {
      if (member.parkedJoin != null) {
        leader = leader == null || group.isLeader(member) ? member : leader;
      } else if (member.profile.instanceId() == null) {
        evict(group, member, "did not join the rebalance in time");
      }
    }
    if (group.roster.size() == 0) {
      group.settleEmpty();
    } else if (leader == null) {
      // Only absent static members are left. One will return, or their sessions will end.
      long waitMs = Math.max(group.roster.longestRebalanceTimeoutMs(), 1000);
      setPhaseTimer(group, waitMs, () -> endJoining(group));
    } else {
      beginSyncing(group, leader);
    }
  }

  private void beginSyncing(ClassicGroup group, Member leader) {
    group.phase = Phase.SYNCING;
    group.generation++;
    group.leaderId = leader.id;
    group.protocolName = group.roster.electProtocol();
    for (Member member : group.roster.list()) {
      member.isNew = false;
      member.owesSync = true;
      group.touch(member);
      group.roster.answerJoin(member, group.joinResult(member, false));
    }
    setPhaseTimer(group, group.roster.longestRebalanceTimeoutMs(), () -> evictUnsynced(group));
  }

  private void evictUnsynced(ClassicGroup group) {
    int sizeBefore = group.roster.size();
    for (Member member : group.roster.list()) {
      if (member.owesSync) {
        evict(group, member, "did not ask for its assignment in time");
      }
    }
    if (group.roster.size() < sizeBefore) {
      rebalance(group);
    }
  }

  private void answerSyncs(ClassicGroup group, Function<Member, SyncResult> result) {
    for (Member member : group.roster.list()) {
      if (member.answerSync(result.apply(member))) {
        group.touch(member);
      }
    }
  }

  private void checkSessionAfter(long delayMs, ClassicGroup group, Member member) {
    member.sessionTimer.cancel();
    member.sessionTimer = effects.schedule(Math.max(delayMs, 1), () -> checkSession(group, member));
  }

  /** A heartbeat only notes the time; the timer finds out here that it has longer to run. */
  private void checkSession(ClassicGroup group, Member member) {
    long silentMs = effects.sessionTimeMs() - member.lastSeenMs;
    int sessionMs = member.profile.sessionTimeoutMs();
    boolean waiting = member.parkedJoin != null || member.parkedSync != null;
    if (waiting && !(member.isNew && silentMs >= NEW_MEMBER_TIMEOUT_MS)) {
      checkSessionAfter(sessionMs, group, member);
    } else if (silentMs < sessionMs) {
      checkSessionAfter(sessionMs - silentMs, group, member);
    } else {
      evict(group, member, "was not heard from for " + silentMs + " ms");
      rebalance(group);
    }
  }

  private void setPhaseTimer(ClassicGroup group, long delayMs, Runnable task) {
    group.phaseTimer.cancel();
    group.phaseTimer = effects.schedule(delayMs, task);
  }

  private static long heapBytesOfPending(String memberId) {
    return 300 + 2L * memberId.length();
  }

  private static void evict(ClassicGroup group, Member member, String reason) {
    LOG.info(
        "Removed member {} from group {}: it {}",
        printable(member.id),
        printable(group.id),
        reason);
    group.roster.remove(member, Errors.UNKNOWN_MEMBER_ID);
  }
}
