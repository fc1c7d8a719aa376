package dev.freshet.server.group.consumer;

import dev.freshet.server.coordinator.Reply;
import dev.freshet.server.group.classic.ClassicGroups;
import dev.freshet.server.group.classic.ClassicProtocol;
import dev.freshet.server.group.consumer.ConsumerGroupDescription.MemberDescription;
import dev.freshet.server.group.record.ConsumerGroupRecord;
import dev.freshet.server.group.record.ConsumerGroupRecord.GroupEpochDeleted;
import dev.freshet.server.group.registry.Group;
import dev.freshet.server.group.registry.GroupRegistry;
import dev.freshet.server.group.registry.GroupTools;
import dev.freshet.server.group.registry.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.Errors;

/** The consumer protocol for one coordinator partition. Owned by that partition's executor. */
public final class ConsumerGroups {
  private final GroupTools tools;
  private final GroupRegistry groups;
  private final ClassicGroups classic;
  private final Planner planner;
  private final Migration migration;
  private final Membership membership;
  private final Heartbeats heartbeats;

  public ConsumerGroups(GroupTools tools, ClassicGroups classic) {
    this.tools = tools;
    this.groups = tools.groups();
    this.classic = classic;
    this.planner = new Planner(tools);
    this.migration = new Migration(tools, classic);
    this.membership = new Membership(tools, planner, migration);
    this.heartbeats = new Heartbeats(tools, planner, membership, migration);
  }

  public void apply(ConsumerGroupRecord record) {
    if (groups.get(record.groupId()) instanceof ConsumerGroup group) {
      if (record instanceof GroupEpochDeleted) {
        groups.remove(group.id);
      } else {
        group.apply(record);
      }
    } else if (!record.isTombstone()) {
      var group = new ConsumerGroup(record.groupId());
      groups.put(group.id, group);
      group.apply(record);
    }
  }

  public void onLoaded() {
    for (Group each : groups.all()) {
      if (each instanceof ConsumerGroup group) {
        membership.resume(group);
      }
    }
  }

  /** Takes a heartbeat that has no {@linkplain Heartbeat#flaw flaw}. */
  public void heartbeat(Heartbeat request, Reply<HeartbeatResult> reply) {
    try {
      HeartbeatResult result = heartbeats.answer(request);
      boolean nothingNew =
          request.isBare() && result.epoch() == request.epoch() && result.assignment() == null;
      if (nothingNew) {
        reply.sendNow(result);
      } else {
        reply.send(result);
      }
    } catch (Refusal e) {
      reply.send(HeartbeatResult.failed(e.error, e.getMessage()));
    }
  }

  /** Takes time off some members' sessions, and returns the least that one of them has left. */
  public long ageSessions(String groupId, long byMs, Predicate<String> memberIds) {
    long leastMs = Long.MAX_VALUE;
    if (groups.get(groupId) instanceof ConsumerGroup group) {
      for (Member member : List.copyOf(group.members())) {
        if (group.equals(groups.get(groupId)) && memberIds.test(member.id)) {
          leastMs = Math.min(leastMs, member.session.shorten(tools.effects(), byMs));
        }
      }
    }
    return leastMs;
  }

  /** Whoever serves the classic protocol for a group id just now. */
  public ClassicProtocol classicProtocolOf(String groupId) {
    return groups.get(groupId) instanceof ConsumerGroup group
        ? new ClassicMembers(group, tools.view(), classic, planner, membership, migration)
        : classic;
  }

  public ConsumerGroupDescription describe(String groupId) {
    Group found = groups.get(groupId);
    if (!(found instanceof ConsumerGroup group)) {
      Refusal refusal = Refusal.noGroup(groupId, "consumer", found);
      return ConsumerGroupDescription.failed(refusal.error, refusal.getMessage());
    }
    List<MemberDescription> members = new ArrayList<>(group.size());
    for (Member member : group.members()) {
      members.add(
          new MemberDescription(member.id, member.metadata, member.holdings, member.target));
    }
    return new ConsumerGroupDescription(
        Errors.NONE,
        null,
        group.state(),
        group.epoch,
        group.targetEpoch,
        planner.assignorOf(group).label(),
        members);
  }
}
