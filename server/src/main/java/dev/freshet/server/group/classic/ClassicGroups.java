package dev.freshet.server.group.classic;

import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.coordinator.Reply;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.GroupRecord.ClassicGroupDeleted;
import dev.freshet.server.group.record.GroupRecord.ClassicGroupSettled;
import dev.freshet.server.group.registry.Group;
import dev.freshet.server.group.registry.GroupListing;
import dev.freshet.server.group.registry.GroupRegistry;
import dev.freshet.server.group.registry.MemberClaim;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The classic protocol for one coordinator partition. Owned by that partition's executor. */
public final class ClassicGroups implements ClassicProtocol {
  private final GroupRegistry groups;
  private final Effects<GroupRecord> effects;
  private final int maxSize;
  private final Rebalancer rebalancer;
  private final Admission admission;
  private boolean replaying = true;

  public ClassicGroups(
      GroupRegistry groups,
      Effects<GroupRecord> effects,
      ClassicSettings settings,
      Supplier<UUID> randomIds) {
    this.groups = groups;
    this.effects = effects;
    this.maxSize = settings.maxSize();
    this.rebalancer = new Rebalancer(effects, settings.initialRebalanceDelayMs());
    this.admission = new Admission(groups, effects, settings, rebalancer, randomIds);
  }

  public void apply(ClassicGroupSettled record) {
    // A live group wrote the record from its own members; in a replay it supersedes them.
    if (replaying) {
      dissolve(find(record.groupId()));
    }
    ClassicGroup group = replaying ? null : find(record.groupId());
    if (group == null) {
      group = new ClassicGroup(record.groupId(), effects);
      groups.put(group.id, group);
    }
    group.apply(record);
  }

  public void apply(ClassicGroupDeleted record) {
    if (replaying) {
      dissolve(find(record.groupId()));
    }
    groups.remove(record.groupId());
  }

  /** Gives every stored member a whole session in which to find its coordinator again. */
  public void onLoaded() {
    replaying = false;
    groups.ids().forEach(this::resume);
  }

  /** Starts the clocks of a group that was loaded, or that another protocol has just written. */
  public void resume(String groupId) {
    ClassicGroup group = find(groupId);
    if (group != null && !group.isEmpty()) {
      group.roster.list().forEach(member -> rebalancer.startSession(group, member));
      if (group.roster.size() > maxSize || group.leaderId.isEmpty()) {
        rebalancer.rebalance(group);
      }
    }
  }

  /** Takes time off some members' sessions, and returns the least that one of them has left. */
  public long ageSessions(String groupId, long byMs, Predicate<String> memberIds) {
    long leastMs = Long.MAX_VALUE;
    ClassicGroup group = find(groupId);
    if (group != null) {
      for (Member member : group.roster.list()) {
        if (group.roster.get(member.id) != null && memberIds.test(member.id)) {
          leastMs = Math.min(leastMs, rebalancer.ageSession(group, member, byMs));
        }
      }
    }
    return leastMs;
  }

  /** Returns null unless the id names a classic group that has members. */
  public @Nullable Handover handover(String groupId) {
    ClassicGroup group = find(groupId);
    if (group == null || group.roster.size() == 0) {
      return null;
    }
    return new Handover(
        group.generation,
        group.protocolType,
        group.roster.list().stream()
            .map(member -> new Handover.Seat(member.id, member.profile, member.assignment))
            .toList());
  }

  /**
   * Writes another protocol's group in place of whatever has the id, unless that is too large to
   * store. Members that are waiting are told to join again.
   */
  public boolean replace(String groupId, List<GroupRecord> successor) {
    Group old = groups.get(groupId);
    List<GroupRecord> records = new ArrayList<>(old == null ? List.of() : old.tombstones());
    records.addAll(successor);
    if (!effects.write(records)) {
      return false;
    }
    if (old instanceof ClassicGroup group) {
      dissolve(group);
    }
    return true;
  }

  /** Checks what must hold of a join whatever its group is like. */
  public Errors checkAlone(JoinRequest request) {
    return admission.checkAlone(request);
  }

  public String newMemberId(MemberProfile profile) {
    return admission.newMemberId(profile);
  }

  @Override
  public void join(JoinRequest request, Reply<JoinResult> reply) {
    admission.join(request, reply);
  }

  @Override
  public void sync(SyncRequest request, Reply<SyncResult> reply) {
    ClassicGroup group = find(request.groupId());
    Errors error = group == null ? Errors.UNKNOWN_MEMBER_ID : checkSync(group, request);
    if (group == null || error != Errors.NONE) {
      reply.send(SyncResult.failed(error));
      return;
    }
    Member member = group.member(request.claim().memberId());
    member.owesSync = false;
    group.touch(member);
    if (group.phase == Phase.STABLE) {
      reply.send(group.syncResult(member));
      return;
    }
    member.answerSync(SyncResult.failed(Errors.REBALANCE_IN_PROGRESS)); // One that it gave up on.
    member.parkedSync = reply;
    if (group.isLeader(member)) {
      rebalancer.assign(group, request.assignments());
    }
  }

  @Override
  public void heartbeat(String groupId, MemberClaim claim, Reply<Errors> reply) {
    ClassicGroup group = find(groupId);
    Errors error = group == null ? Errors.UNKNOWN_MEMBER_ID : group.verify(claim);
    if (group == null || error != Errors.NONE) {
      reply.send(error);
      return;
    }
    group.touch(group.member(claim.memberId()));
    reply.sendNow(group.phase == Phase.JOINING ? Errors.REBALANCE_IN_PROGRESS : Errors.NONE);
  }

  @Override
  public LeaveResult leave(String groupId, List<MemberClaim> leavers) {
    ClassicGroup group = find(groupId);
    if (group == null) {
      return new LeaveResult(
          Errors.NONE, Collections.nCopies(leavers.size(), Errors.UNKNOWN_MEMBER_ID));
    }
    int sizeBefore = group.roster.size();
    List<Errors> errors = new ArrayList<>(leavers.size());
    for (MemberClaim leaver : leavers) {
      errors.add(remove(group, leaver));
    }
    if (group.roster.size() < sizeBefore) {
      rebalancer.rebalance(group);
    } else {
      rebalancer.endJoiningIfComplete(group);
    }
    return new LeaveResult(Errors.NONE, errors);
  }

  public GroupDescription describe(String groupId) {
    Group group = groups.get(groupId);
    if (group instanceof ClassicGroup classic) {
      return classic.describe();
    }
    if (group == null) {
      return GroupDescription.notFound(groupId, "not found");
    }
    GroupListing listing = group.listing();
    return listing.type().equals("classic")
        ? new GroupDescription(Errors.NONE, null, listing.state(), "", "", List.of())
        : GroupDescription.notFound(groupId, "is not a classic group");
  }

  private static Errors checkSync(ClassicGroup group, SyncRequest request) {
    Errors error = group.verify(request.claim());
    if (error != Errors.NONE) {
      return error;
    }
    if ((request.protocolType() != null && !request.protocolType().equals(group.protocolType))
        || (request.protocolName() != null && !request.protocolName().equals(group.protocolName))) {
      return Errors.INCONSISTENT_GROUP_PROTOCOL;
    }
    return group.phase == Phase.JOINING ? Errors.REBALANCE_IN_PROGRESS : Errors.NONE;
  }

  private Errors remove(ClassicGroup group, MemberClaim leaver) {
    if (rebalancer.stopExpecting(group, leaver.memberId())) {
      return Errors.NONE;
    }
    Member instance = group.roster.getStatic(leaver.instanceId());
    String memberId =
        leaver.memberId().isEmpty() && instance != null ? instance.id : leaver.memberId();
    Errors error = group.roster.identify(memberId, leaver.instanceId());
    if (error == Errors.NONE) {
      group.roster.remove(group.member(memberId), Errors.UNKNOWN_MEMBER_ID);
    }
    return error;
  }

  /** Ends the timers of a group that has been superseded, and gives back its members' memory. */
  private void dissolve(@Nullable ClassicGroup group) {
    if (group != null) {
      group.phaseTimer.cancel();
      List.copyOf(group.pendingIds.keySet()).forEach(id -> rebalancer.stopExpecting(group, id));
      group
          .roster
          .list()
          .forEach(member -> group.roster.remove(member, Errors.REBALANCE_IN_PROGRESS));
    }
  }

  private @Nullable ClassicGroup find(String groupId) {
    return groups.get(groupId) instanceof ClassicGroup group ? group : null;
  }
}
