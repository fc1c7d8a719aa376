package dev.freshet.server.group.streams;

import static dev.freshet.server.config.ConfigException.printable;

import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.Holdings;
import dev.freshet.server.group.record.Holdings.Progress;
import dev.freshet.server.group.record.StreamsGroupRecord.GroupEpoch;
import dev.freshet.server.group.record.StreamsGroupRecord.MemberDescribed;
import dev.freshet.server.group.record.StreamsGroupRecord.MemberHolds;
import dev.freshet.server.group.record.StreamsGroupRecord.MemberTargeted;
import dev.freshet.server.group.record.StreamsGroupRecord.TargetEpoch;
import dev.freshet.server.group.record.StreamsMember;
import dev.freshet.server.group.record.TaskHoldings;
import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.group.registry.GroupTools;
import dev.freshet.server.group.registry.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds, moves on, times and removes the members of streams groups. */
final class Membership {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

  private final GroupTools tools;
  private final Effects<GroupRecord> effects;

  Membership(GroupTools tools) {
    this.tools = tools;
    this.effects = tools.effects();
  }

  /** Stores a new member, or what has changed about one, and starts its session afresh. */
  Member enter(StreamsGroup group, String memberId, StreamsMember metadata) throws Refusal {
    Member known = group.member(memberId);
    if (known == null || !known.metadata.equals(metadata)) {
      store(
          group,
          known,
          new ArrayList<>(List.of(new MemberDescribed(group.id, memberId, metadata))),
          metadata);
    }
    return touch(group, memberId);
  }

  /** Hands the place of a static member that has left to its instance's next member. */
  Member succeed(StreamsGroup group, Member former, String memberId, StreamsMember metadata)
      throws Refusal {
    List<GroupRecord> records = new ArrayList<>(group.tombstonesOf(former));
    records.add(new MemberDescribed(group.id, memberId, metadata));
    records.add(new MemberTargeted(group.id, memberId, former.target));
    // Another process may have copies of these tasks already, so it waits for them like a newcomer.
    if (former.metadata.processId().equals(metadata.processId())) {
      records.add(
          new MemberHolds(
              group.id, memberId, TaskReconciliation.vacated(former.holdings, Holdings.JOINING)));
    }
    store(group, former, records, metadata);
    former.retire(effects);
    return touch(group, memberId);
  }

  /** Moves a member one step toward its target. */
  void reconcile(StreamsGroup group, Member member, int knownEpoch, @Nullable Tasks owned)
      throws Refusal {
    TaskHoldings next = TaskReconciliation.step(group, member, knownEpoch, owned);
    if (next != null) {
      hold(group, member, next);
    }
  }

  /** Keeps a static member's tasks for its next instance, for one session. */
  void vacate(StreamsGroup group, Member member) throws Refusal {
    hold(group, member, TaskReconciliation.vacated(member.holdings, Holdings.AWAY));
    touch(group, member.id);
  }

  void remove(StreamsGroup group, Member member) throws Refusal {
    GroupEpoch next = group.nextEpoch();
    List<GroupRecord> records = new ArrayList<>(group.tombstonesOf(member));
    records.add(next);
    if (group.size() == 1) {
      records.add(new TargetEpoch(group.id, next.epoch(), effects.wallMs()));
    }
    tools.write(records);
    member.retire(effects);
    if (group.isEmpty()) {
      group.shutdownBy = null;
    }
  }

  /** Gives every member of a group that was loaded its whole time. */
  void resume(StreamsGroup group) {
    for (Member member : group.members()) {
      timeRevocation(group, touch(group, member.id));
    }
  }

  private void store(
      StreamsGroup group,
      @Nullable Member former,
      List<GroupRecord> records,
      StreamsMember metadata)
      throws Refusal {
    if (former == null || !former.metadata.processId().equals(metadata.processId())) {
      records.add(group.nextEpoch());
    }
    tools.write(records);
  }

  private void hold(StreamsGroup group, Member member, TaskHoldings next) throws Refusal {
    tools.write(new MemberHolds(group.id, member.id, next));
    timeRevocation(group, member);
  }

  /** Starts a member's session afresh. */
  private Member touch(StreamsGroup group, String memberId) {
    Member member = Objects.requireNonNull(group.member(memberId));
    int timeoutMs = group.circumstances().timing().sessionTimeoutMs();
    member.session.renew(effects, timeoutMs, () -> evict(group, member, "its session timed out"));
    return member;
  }

  private void timeRevocation(StreamsGroup group, Member member) {
    member.revocationTimer.cancel();
    if (member.holdings.progress() == Progress.REVOKING) {
      member.revocationTimer =
          effects.schedule(
              member.metadata.rebalanceTimeoutMs(),
              () -> evict(group, member, "it did not give up its tasks in time"));
    }
  }

  private void evict(StreamsGroup group, Member member, String reason) {
    try {
      remove(group, member);
      LOG.info(
          "Removed member {} from streams group {}: {}",
          printable(member.id),
          printable(group.id),
          reason);
    } catch (Refusal e) {
      LOG.warn(
          "Cannot remove a member from streams group {}. {}", printable(group.id), e.getMessage());

      touch(group, member.id);
    }
  }
}
