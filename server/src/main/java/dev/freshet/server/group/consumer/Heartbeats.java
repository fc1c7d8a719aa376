package dev.freshet.server.group.consumer;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.ConsumerGroupSettings;
import dev.freshet.server.group.record.Holdings;
import dev.freshet.server.group.record.MemberMetadata;
import dev.freshet.server.group.registry.Group;
import dev.freshet.server.group.registry.GroupTools;
import dev.freshet.server.group.registry.Refusal;
import java.util.UUID;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a ConsumerGroupHeartbeat means: a join, a departure, or a step toward the target.
 */
final class Heartbeats {
  private final GroupTools tools;
  private final Planner planner;
  private final Membership membership;
  private final Migration migration;

  Heartbeats(GroupTools tools, Planner planner, Membership membership, Migration migration) {
    this.tools = tools;
    this.planner = planner;
    this.membership = membership;
    this.migration = migration;
  }

  HeartbeatResult answer(Heartbeat request) throws Refusal {
    if (request.assignor() != null) {
      planner.checkOffered(request.assignor());
    }
    if (request.epoch() == Holdings.JOINING) {
      return join(request);
    }
    Group found = tools.groups().get(request.groupId());
    if (!(found instanceof ConsumerGroup group)) {
      throw Refusal.noGroup(request.groupId(), "consumer", found);
    }
    Member member = identify(group, request);
    if (request.epoch() < 0) {
      return leave(group, member, request);
    }
    checkEpoch(member.holdings, request);
    if (request.regex() != null && !request.regex().equals(member.metadata.regex())) {
      TopicRegex.check(request.regex());
    }
    membership.admit(group, member, member.id, request.appliedTo(member.metadata));
    return advance(group, member, request);
  }

  private HeartbeatResult join(Heartbeat request) throws Refusal {
    if (request.regex() != null && !request.regex().isEmpty()) {
      TopicRegex.check(request.regex());
    }
    ConsumerGroup group;
    Group found = tools.groups().get(request.groupId());
    if (found instanceof ConsumerGroup existing) {
      group = existing;
    } else if (found != null && !found.storesOffsets()) {
      throw Refusal.noGroup(request.groupId(), "consumer", found);
    } else {
      tools.groups().requireMemoryFor(request.groupId());
      group = migration.createOrUpgrade(request.groupId(), request.instanceId());
      membership.resume(group);
    }
    try {
      String memberId = request.memberId().isEmpty() ? newMemberId() : request.memberId();
      Member former = formerSelf(group, memberId, request.instanceId());
      Member member =
          membership.admit(group, former, memberId, request.appliedTo(MemberMetadata.BLANK));
      member.clearDeadline();
      return advance(group, member, request);
    } catch (Refusal e) {
      migration.downgradeIfDue(group);
      throw e;
    }
  }

  /** A member may repeat its join, as when it missed the answer. Another instance must wait. */
  private @Nullable Member formerSelf(
      ConsumerGroup group, String memberId, @Nullable String instanceId) throws Refusal {
    Member instance = group.staticMember(instanceId);
    if (instance != null
        && !instance.id.equals(memberId)
        && !instance.isClassic()
        && instance.holdings.epoch() != Holdings.AWAY) {
      throw new Refusal(
          Errors.UNRELEASED_INSTANCE_ID,
          "The instance id is in use by member "
              + ConfigException.printable(instance.id)
              + ", which has not left the group.");
    }
    Member former = instance != null ? instance : group.member(memberId);
    if (former == null) {
      membership.checkRoom(group);
    }
    return former;
  }

  private HeartbeatResult advance(ConsumerGroup group, Member member, Heartbeat request)
      throws Refusal {
    Holdings before = member.holdings;
    planner.review(group, member, request.access(), tools.view());
    membership.reconcile(group, member, request.epoch(), request.owned());
    Holdings after = member.holdings;
    boolean mayNotKnow =
        request.isFull()
            || request.epoch() != before.epoch()
            || !after.assigned().equals(before.assigned());
    int intervalMs =
        group.pace.heartbeatIntervalMs(
            tools.effects().sessionTimeMs(),
            group.isStable() && !group.topics.isBehind(),
            group.size(),
            tools.view().timingOf(group.id, ConsumerGroupSettings.TIMING));
    return new HeartbeatResult(
        Errors.NONE,
        null,
        member.id,
        after.epoch(),
        intervalMs,
        mayNotKnow ? after.assigned().keySet() : null);
  }

  private HeartbeatResult leave(ConsumerGroup group, Member member, Heartbeat request)
      throws Refusal {
    if (request.epoch() == Heartbeat.LEAVING) {
      membership.remove(group, member);
      migration.downgradeIfDue(group);
    } else {
      membership.vacate(group, member);
    }
    return new HeartbeatResult(Errors.NONE, null, member.id, request.epoch(), 0, null);
  }

  private static Member identify(ConsumerGroup group, Heartbeat request) throws Refusal {
    Errors error = group.identify(request.memberId(), request.instanceId());
    if (error == Errors.FENCED_INSTANCE_ID) {
      throw new Refusal(error, "Another member has taken over the instance id.");
    }
    Member member = group.member(request.memberId());
    if (error != Errors.NONE || member == null || member.isClassic()) {
      throw Refusal.noMember(group.id, request.memberId());
    }
    return member;
  }

  /**
   * The epoch before is good too, from a member that missed an answer and uses nothing of others.
   */
  private static void checkEpoch(Holdings holdings, Heartbeat request) throws Refusal {
    boolean missedAnswer =
        request.epoch() == holdings.previousEpoch()
            && request.owned() != null
            && request.owned().stream()
                .allMatch(partition -> holdings.heldSince(partition) != null);
    if (request.epoch() != holdings.epoch() && !missedAnswer) {
      throw new Refusal(
          Errors.FENCED_MEMBER_EPOCH,
          "The member has epoch %d, not %d. It must give up its partitions and join again."
              .formatted(holdings.epoch(), request.epoch()));
    }
  }

  private String newMemberId() {
    UUID random = tools.randomIds().get();
    return new Uuid(random.getMostSignificantBits(), random.getLeastSignificantBits()).toString();
  }
}
