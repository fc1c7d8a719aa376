package dev.freshet.server.group.consumer;

import static dev.freshet.server.config.ConfigException.printable;
import static java.util.Objects.requireNonNull;

import dev.freshet.server.config.ConsumerGroupSettings;
import dev.freshet.server.coordinator.Demand;
import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.group.record.ConsumerGroupRecord.GroupEpoch;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberDescribed;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberHolds;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberTargeted;
import dev.freshet.server.group.record.ConsumerGroupRecord.TargetEpoch;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.Holdings;
import dev.freshet.server.group.record.MemberMetadata;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.registry.GroupTools;
import dev.freshet.server.group.registry.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Adds, moves on, times and removes the members of consumer groups, whichever protocol they speak.
 */
final class Membership {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

  private final GroupTools tools;
  private final Effects<GroupRecord> effects;
  private final Planner planner;
  private final Migration migration;
  private final int maxSize;

  Membership(GroupTools tools, Planner planner, Migration migration) {
    this.tools = tools;
    this.effects = tools.effects();
    this.planner = planner;
    this.migration = migration;
    this.maxSize = tools.config().get(ConsumerGroupSettings.MAX_SIZE);
  }

  void checkRoom(ConsumerGroup group) throws Refusal {
    if (group.size() >= maxSize) {
      throw new Refusal(
          Errors.GROUP_MAX_SIZE_REACHED,
          "The group is full: group.consumer.max.size is " + maxSize + ".");
    }
    if (!effects.admits(Demand.NEW_MEMBER)) {
      throw Refusal.noMemory();
    }
  }

  /**
   * Stores a member as it now describes itself, and starts its session afresh.
   *
   * @param former the member as it was: itself, its instance's last member, or null if it is new
   */
  Member admit(
      ConsumerGroup group, @Nullable Member former, String memberId, MemberMetadata metadata)
      throws Refusal {
    List<GroupRecord> records = new ArrayList<>();
    boolean succeeds = former != null && !former.id.equals(memberId);
    if (former != null && succeeds) {
      if (group.member(memberId) != null) {
        throw new Refusal(Errors.INVALID_REQUEST, "The member id belongs to another instance.");
      }
      records.addAll(group.tombstonesOf(former));
      records.add(new MemberDescribed(group.id, memberId, metadata));
      records.add(new MemberTargeted(group.id, memberId, former.target));
      records.add(
          new MemberHolds(
              group.id, memberId, Reconciliation.vacated(former.holdings, Holdings.JOINING)));
    } else if (former == null || !metadata.equals(former.metadata)) {
      records.add(new MemberDescribed(group.id, memberId, metadata));
    }
    if (former == null || (!records.isEmpty() && !assignsAlike(former.metadata, metadata))) {
      records.add(group.nextEpoch());
    }
    tools.write(records);
    if (former != null && succeeds) {
      former.stopTimers();
    }
    Member member = requireNonNull(group.member(memberId));
    touch(group, member);
    return member;
  }

  /** Moves a member one step toward its target, which is first brought up to date. */
  void reconcile(
      ConsumerGroup group, Member member, int knownEpoch, @Nullable Set<PartitionId> owned)
      throws Refusal {
    ClusterView view = tools.view();
    planner.update(group, view);
    Holdings next = Reconciliation.step(group, member, knownEpoch, owned, view);
    if (next != null) {
      tools.write(new MemberHolds(group.id, member.id, next));
      member.clearDeadline();
      awaitRevocation(group, member);
    }
  }

  /** Keeps a static member's partitions for its next instance, for one session. */
  void vacate(ConsumerGroup group, Member member) throws Refusal {
    tools.write(
        new MemberHolds(
            group.id, member.id, Reconciliation.vacated(member.holdings, Holdings.AWAY)));
    member.clearDeadline();
    touch(group, member);
  }

  void remove(ConsumerGroup group, Member member) throws Refusal {
    List<GroupRecord> records = new ArrayList<>(group.tombstonesOf(member));
    GroupEpoch next = group.nextEpoch();
    records.add(next);
    if (group.size() == 1) {
      records.add(new TargetEpoch(group.id, next.epoch(), effects.wallMs()));
    }
    tools.write(records);
    member.stopTimers();
  }

  /** Gives every member of a group that was loaded or converted its whole time. */
  void resume(ConsumerGroup group) {
    for (Member member : group.members()) {
      touch(group, member);
      awaitRevocation(group, member);
    }
  }

  /** Starts a member's session afresh. */
  void touch(ConsumerGroup group, Member member) {
    MemberMetadata.Classic classic = member.metadata.classic();
    int timeoutMs =
        classic != null
            ? classic.sessionTimeoutMs()
            : tools.view().timingOf(group.id, ConsumerGroupSettings.TIMING).sessionTimeoutMs();
    member.session.renew(
        effects,
        timeoutMs,
        () -> evict(group, member, "was not heard from for " + timeoutMs + " ms"));
  }

  /** Gives a member its rebalance timeout to do something in, unless that is running already. */
  void expect(ConsumerGroup group, Member member, String deed) {
    if (member.deadline == null) {
      member.deadline =
          effects.schedule(
              member.metadata.rebalanceTimeoutMs(),
              () -> evict(group, member, "did not " + deed + " in time"));
    }
  }

  private void awaitRevocation(ConsumerGroup group, Member member) {
    if (member.holdings.progress() == Holdings.Progress.REVOKING && !member.isClassic()) {
      expect(group, member, "give up its partitions");
    }
  }

  private void evict(ConsumerGroup group, Member member, String reason) {
    try {
      remove(group, member);
      LOG.info(
          "Removed member {} from group {}: it {}",
          printable(member.id),
          printable(group.id),
          reason);
      migration.downgradeIfDue(group);
    } catch (Refusal e) {
      LOG.warn("Cannot remove a member from group {}. {}", printable(group.id), e.getMessage());
      member.clearDeadline();
      touch(group, member);
    }
  }

  private static boolean assignsAlike(MemberMetadata one, MemberMetadata other) {
    return one.topicNames().equals(other.topicNames())
        && one.regex().equals(other.regex())
        && Objects.equals(one.assignor(), other.assignor())
        && Objects.equals(one.instanceId(), other.instanceId());
  }
}
