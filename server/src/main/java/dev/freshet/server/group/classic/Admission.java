package dev.freshet.server.group.classic;

import dev.freshet.server.coordinator.Demand;
import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.coordinator.Reply;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.GroupRecordCodec;
import dev.freshet.server.group.registry.Group;
import dev.freshet.server.group.registry.GroupRegistry;
import dev.freshet.server.group.registry.Refusal;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Decides what a JoinGroup means: a new member, a known one, or a static member's return. */
final class Admission {
  private final GroupRegistry groups;
  private final Effects<GroupRecord> effects;
  private final ClassicSettings settings;
  private final Rebalancer rebalancer;
  private final Supplier<UUID> randomIds;

  Admission(
      GroupRegistry groups,
      Effects<GroupRecord> effects,
      ClassicSettings settings,
      Rebalancer rebalancer,
      Supplier<UUID> randomIds) {
    this.groups = groups;
    this.effects = effects;
    this.settings = settings;
    this.rebalancer = rebalancer;
    this.randomIds = randomIds;
  }

  void join(JoinRequest request, Reply<JoinResult> reply) {
    ClassicGroup group =
        groups.get(request.groupId()) instanceof ClassicGroup existing
            ? existing
            : new ClassicGroup(request.groupId(), effects);
    Errors error = check(group, request);
    if (error != Errors.NONE) {
      reply.send(JoinResult.failed(error, request.memberId()));
    } else if (!hasMemoryFor(group, request)) {
      reply.send(JoinResult.failed(Errors.POLICY_VIOLATION, request.memberId()));
    } else if (isFull(group, request)) {
      turnAway(group, request, reply);
    } else if (request.memberId().isEmpty()) {
      joinWithoutId(group, request, reply);
    } else if (request.profile().instanceId() == null
        && rebalancer.stopExpecting(group, request.memberId())) {
      add(group, request.memberId(), request, reply);
    } else {
      rejoin(group, request, reply);
    }
  }

  Errors checkAlone(JoinRequest request) {
    MemberProfile profile = request.profile();
    if (profile.sessionTimeoutMs() < settings.minSessionTimeoutMs()
        || profile.sessionTimeoutMs() > settings.maxSessionTimeoutMs()) {
      return Errors.INVALID_SESSION_TIMEOUT;
    }
    return canStore(request) ? Errors.NONE : Errors.INVALID_REQUEST;
  }

  String newMemberId(MemberProfile profile) {
    return memberId(profile, randomIds.get());
  }

  private Errors check(ClassicGroup group, JoinRequest request) {
    Errors error = checkAlone(request);
    if (error != Errors.NONE) {
      return error;
    }
    Group holder = groups.get(group.id);
    if (!request.memberId().isEmpty() && holder == null) {
      return Errors.UNKNOWN_MEMBER_ID;
    }
    if (holder != null && !holder.storesOffsets()) {
      return Errors.INCONSISTENT_GROUP_PROTOCOL;
    }
    boolean typeFits =
        group.isEmpty()
            ? !request.protocolType().isEmpty()
            : request.protocolType().equals(group.protocolType);
    return typeFits && group.roster.firstSharedProtocol(request.profile()) != null
        ? Errors.NONE
        : Errors.INCONSISTENT_GROUP_PROTOCOL;
  }

  /** One member's text that no record can hold would otherwise break the group for all. */
  private static boolean canStore(JoinRequest request) {
    MemberProfile profile = request.profile();
    return GroupRecordCodec.canStore(request.groupId())
        && GroupRecordCodec.canStore(request.protocolType())
        && GroupRecordCodec.canStore(profile.clientId())
        && GroupRecordCodec.canStore(memberId(profile, new UUID(0, 0)))
        && profile.protocols().keySet().stream().allMatch(GroupRecordCodec::canStore);
  }

  private static String memberId(MemberProfile profile, UUID unique) {
    return Objects.requireNonNullElse(profile.instanceId(), profile.clientId()) + "-" + unique;
  }

  private boolean hasMemoryFor(ClassicGroup group, JoinRequest request) {
    Member member = formerSelf(group, request);
    return member == null
        ? groups.admitsMemberOf(group.id)
        : request.profile().heapBytes() <= member.profile.heapBytes()
            || effects.admits(Demand.UPKEEP);
  }

  private static @Nullable Member formerSelf(ClassicGroup group, JoinRequest request) {
    return request.memberId().isEmpty()
        ? group.roster.getStatic(request.profile().instanceId())
        : group.roster.get(request.memberId());
  }

  /** In a rebalance the places go to whoever joins first, so that a group too large shrinks. */
  private boolean isFull(ClassicGroup group, JoinRequest request) {
    Member member = formerSelf(group, request);
    return group.phase == Phase.JOINING
        ? (member == null || member.parkedJoin == null)
            && group.roster.joinedCount() >= settings.maxSize()
        : member == null && group.roster.size() >= settings.maxSize();
  }

  private void turnAway(ClassicGroup group, JoinRequest request, Reply<JoinResult> reply) {
    Member member = group.roster.get(request.memberId());
    if (member != null) {
      group.roster.remove(member, Errors.UNKNOWN_MEMBER_ID);
    }
    rebalancer.stopExpecting(group, request.memberId());
    reply.send(JoinResult.failed(Errors.GROUP_MAX_SIZE_REACHED, ""));
    rebalancer.endJoiningIfComplete(group);
  }

  private void joinWithoutId(ClassicGroup group, JoinRequest request, Reply<JoinResult> reply) {
    groups.put(group.id, group);
    MemberProfile profile = request.profile();
    String memberId = newMemberId(profile);
    Member predecessor = group.roster.getStatic(profile.instanceId());
    if (predecessor != null) {
      succeed(group, predecessor, new Member(memberId, profile), request, reply);
    } else if (profile.instanceId() == null && request.takesIdFirst()) {
      rebalancer.expect(group, memberId, profile.sessionTimeoutMs());
      // The id promises nothing: a coordinator that has lost it has the client start over.
      reply.sendNow(JoinResult.failed(Errors.MEMBER_ID_REQUIRED, memberId));
    } else {
      add(group, memberId, request, reply);
    }
  }

  private void add(
      ClassicGroup group, String memberId, JoinRequest request, Reply<JoinResult> reply) {
    var member = new Member(memberId, request.profile());
    member.isNew = true;
    group.protocolType = request.protocolType();
    group.roster.add(member);
    awaitNextGeneration(group, member, reply);
  }

  private void rejoin(ClassicGroup group, JoinRequest request, Reply<JoinResult> reply) {
    Errors error = group.roster.identify(request.memberId(), request.profile().instanceId());
    if (error != Errors.NONE) {
      reply.send(JoinResult.failed(error, request.memberId()));
      return;
    }
    Member member = group.member(request.memberId());
    // A stable group's leader joins to ask for a rebalance, as when a topic gains partitions.
    // Anyone else who has nothing new to say has only missed the answer.
    boolean mayRepeatAnswer =
        group.phase == Phase.SYNCING || (group.phase == Phase.STABLE && !group.isLeader(member));
    if (mayRepeatAnswer && member.profile.hasSameProtocols(request.profile())) {
      group.touch(member);
      reply.send(group.joinResult(member, false));
    } else {
      group.roster.update(member, request.profile());
      awaitNextGeneration(group, member, reply);
    }
  }

  /** Gives a static member's place to its next instance, whose new id fences the old one. */
  private void succeed(
      ClassicGroup group, Member old, Member member, JoinRequest request, Reply<JoinResult> reply) {
    String formerLeaderId = group.leaderId;
    member.assignment = old.assignment;
    replace(group, old, member);
    if (group.phase != Phase.STABLE || !group.roster.electProtocol().equals(group.protocolName)) {
      awaitNextGeneration(group, member, reply);
    } else if (group.settle(each -> each.assignment)) {
      rebalancer.startSession(group, member);
      // A returning leader must not assign. A client too old to be told so is kept from it by
      // naming its former self as the leader.
      reply.send(
          request.canSkipAssignment()
              ? group.joinResult(member, group.isLeader(member))
              : group.joinResult(member, false).asFollowerOf(formerLeaderId));
    } else {
      replace(group, member, old);
      rebalancer.startSession(group, old);
      reply.send(JoinResult.failed(Refusal.notStored(effects).error, ""));
    }
  }

  private static void replace(ClassicGroup group, Member old, Member member) {
    group.roster.remove(old, Errors.FENCED_INSTANCE_ID);
    group.roster.add(member);
    if (group.isLeader(old)) {
      group.leaderId = member.id;
    }
  }

  private void awaitNextGeneration(ClassicGroup group, Member member, Reply<JoinResult> reply) {
    group.roster.parkJoin(member, reply);
    rebalancer.startSession(group, member);
    rebalancer.rebalance(group);
  }
}
