package dev.freshet.server.group.consumer;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.coordinator.Reply;
import dev.freshet.server.group.classic.ClassicGroups;
import dev.freshet.server.group.classic.ClassicProtocol;
import dev.freshet.server.group.classic.JoinRequest;
import dev.freshet.server.group.classic.JoinResult;
import dev.freshet.server.group.classic.LeaveResult;
import dev.freshet.server.group.classic.MemberProfile;
import dev.freshet.server.group.classic.SyncRequest;
import dev.freshet.server.group.classic.SyncResult;
import dev.freshet.server.group.record.GroupRecordCodec;
import dev.freshet.server.group.record.Holdings.Progress;
import dev.freshet.server.group.record.MemberMetadata;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.group.registry.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Serves the classic protocol inside a consumer group. Every such member is a follower whose
 * generation is its epoch. A JoinGroup takes the step that a new member's heartbeat would, the
 * SyncGroup fetches the result, and a Heartbeat says "rebalance" when there is a step to take.
 */
final class ClassicMembers implements ClassicProtocol {
  private final ConsumerGroup group;
  private final ClusterView view;
  private final ClassicGroups classic;
  private final Planner planner;
  private final Membership membership;
  private final Migration migration;

  ClassicMembers(
      ConsumerGroup group,
      ClusterView view,
      ClassicGroups classic,
      Planner planner,
      Membership membership,
      Migration migration) {
    this.group = group;
    this.view = view;
    this.classic = classic;
    this.planner = planner;
    this.membership = membership;
    this.migration = migration;
  }

  @Override
  public void join(JoinRequest request, Reply<JoinResult> reply) {
    Errors error = classic.checkAlone(request);
    if (error != Errors.NONE) {
      reply.send(JoinResult.failed(error, request.memberId()));
    } else if (!group.isEmpty()) {
      try {
        reply.send(joinLive(request));
        migration.downgradeIfDue(group);
      } catch (Refusal e) {
        reply.send(JoinResult.failed(e.error, request.memberId()));
      }
    } else if (!request.memberId().isEmpty()) {
      reply.send(JoinResult.failed(Errors.UNKNOWN_MEMBER_ID, request.memberId()));
    } else if (migration.yieldEmpty(group)) {
      classic.join(request, reply);
    } else {
      reply.send(JoinResult.failed(Errors.UNKNOWN_SERVER_ERROR, ""));
    }
  }

  @Override
  public void sync(SyncRequest request, Reply<SyncResult> reply) {
    Errors error = verify(request.claim());
    if (error != Errors.NONE) {
      reply.send(SyncResult.failed(error));
      return;
    }
    Member member = requireNonNull(group.member(request.claim().memberId()));
    MemberMetadata.Classic joined = requireNonNull(member.metadata.classic());
    String protocol =
        request.protocolName() != null
            ? request.protocolName()
            : joined.protocols().keySet().iterator().next();
    if ((request.protocolType() != null && !request.protocolType().equals(ConsumerProtocol.TYPE))
        || !joined.protocols().containsKey(protocol)) {
      reply.send(SyncResult.failed(Errors.INCONSISTENT_GROUP_PROTOCOL));
      return;
    }
    member.clearDeadline();
    membership.touch(group, member);
    byte[] assignment =
        ConsumerProtocol.writeAssignment(member.holdings.assigned().keySet(), joined, view);
    reply.send(new SyncResult(Errors.NONE, ConsumerProtocol.TYPE, protocol, assignment));
  }

  @Override
  public void heartbeat(String groupId, MemberClaim claim, Reply<Errors> reply) {
    Errors error = verify(claim);
    if (error != Errors.NONE) {
      reply.send(error);
      return;
    }
    Member member = requireNonNull(group.member(claim.memberId()));
    membership.touch(group, member);
    try {
      planner.update(group, view);
    } catch (Refusal e) {
      reply.send(e.error);
      return;
    }
    if (member.holdings.progress() == Progress.REVOKING
        || Reconciliation.step(group, member, claim.generation(), null, view) != null) {
      membership.expect(group, member, "join the rebalance");
      reply.sendNow(Errors.REBALANCE_IN_PROGRESS);
    } else {
      reply.sendNow(Errors.NONE);
    }
  }

  /** Administrators remove members of either protocol this way. */
  @Override
  public LeaveResult leave(String groupId, List<MemberClaim> leavers) {
    List<Errors> errors = new ArrayList<>(leavers.size());
    for (MemberClaim leaver : leavers) {
      errors.add(remove(leaver));
    }
    migration.downgradeIfDue(group);
    return new LeaveResult(Errors.NONE, errors);
  }

  private JoinResult joinLive(JoinRequest request) throws Refusal {
    MemberProfile profile = request.profile();
    boolean hasId = !request.memberId().isEmpty();
    Member former =
        profile.instanceId() != null
            ? group.staticMember(profile.instanceId())
            : group.member(request.memberId());
    Errors error = checkJoin(request, former);
    if (error != Errors.NONE) {
      return JoinResult.failed(error, request.memberId());
    }
    if (former == null) {
      membership.checkRoom(group);
    }
    ConsumerProtocol.Subscription subscription = ConsumerProtocol.readSubscription(profile, view);
    String memberId = hasId ? request.memberId() : classic.newMemberId(profile);
    if (!hasId && profile.instanceId() == null && request.takesIdFirst()) {
      return JoinResult.failed(Errors.MEMBER_ID_REQUIRED, memberId);
    }
    Member member = membership.admit(group, former, memberId, subscription.metadata());
    membership.reconcile(group, member, member.holdings.epoch(), subscription.owned());
    member.clearDeadline();
    membership.expect(group, member, "ask for its assignment");
    String protocol = profile.protocols().keySet().iterator().next();
    return new JoinResult(
        Errors.NONE,
        memberId,
        member.holdings.epoch(),
        ConsumerProtocol.TYPE,
        protocol,
        "",
        false,
        List.of());
  }

  /**
   * Ids that were handed out are not remembered, so a dynamic member may come with any free one.
   */
  private Errors checkJoin(JoinRequest request, @Nullable Member former) {
    MemberProfile profile = request.profile();
    if (!request.protocolType().equals(ConsumerProtocol.TYPE)
        || group.firstSharedProtocol(profile.protocols().keySet()) == null
        || (migration.isDisabled() && (former == null || !former.isClassic()))) {
      return Errors.INCONSISTENT_GROUP_PROTOCOL;
    }
    if (request.memberId().isEmpty()) {
      return Errors.NONE;
    }
    if (former == null && profile.instanceId() == null) {
      return GroupRecordCodec.canStore(request.memberId()) ? Errors.NONE : Errors.UNKNOWN_MEMBER_ID;
    }
    return identify(request.memberId(), profile.instanceId());
  }

  private Errors remove(MemberClaim leaver) {
    Member instance = group.staticMember(leaver.instanceId());
    String memberId =
        leaver.memberId().isEmpty() && instance != null ? instance.id : leaver.memberId();
    Errors error = group.identify(memberId, leaver.instanceId());
    try {
      if (error == Errors.NONE) {
        membership.remove(group, requireNonNull(group.member(memberId)));
      }
      return error;
    } catch (Refusal e) {
      return e.error;
    }
  }

  private Errors verify(MemberClaim claim) {
    Errors error = identify(claim.memberId(), claim.instanceId());
    return error == Errors.NONE ? group.admitFetch(claim) : error;
  }

  private Errors identify(String memberId, @Nullable String instanceId) {
    Errors error = group.identify(memberId, instanceId);
    return error == Errors.NONE && !requireNonNull(group.member(memberId)).isClassic()
        ? Errors.UNKNOWN_MEMBER_ID
        : error;
  }
}
