package dev.freshet.server.group.share;

import dev.freshet.server.config.ShareGroupSettings;
import dev.freshet.server.coordinator.Reply;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.record.ShareGroupRecord;
import dev.freshet.server.group.record.ShareGroupRecord.ShareEpoch;
import dev.freshet.server.group.registry.Group;
import dev.freshet.server.group.registry.GroupTools;
import dev.freshet.server.group.registry.Refusal;
import dev.freshet.server.group.share.ShareHeartbeat.Result;
import dev.freshet.server.sharestate.StateCalls;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/** The share groups of one coordinator partition. Owned by that partition's executor. */
public final class ShareGroups {
  private static final String ASSIGNOR = "simple";

  private final GroupTools tools;
  private final Ledger ledger;
  private final Sessions sessions;
  private final StateWork work;
  private final ShareHeartbeats heartbeats;

  public ShareGroups(GroupTools tools) {
    this.tools = tools;
    ledger = new Ledger(tools);
    sessions = new Sessions(ledger, tools.effects());
    work = new StateWork(ledger, tools.effects());
    heartbeats =
        new ShareHeartbeats(
            ledger, sessions, work, tools.config().get(ShareGroupSettings.MAX_SIZE));
  }

  public void apply(ShareGroupRecord record) {
    ShareGroup group = ledger.find(record.groupId());
    if (group == null && record.value() != null) {
      group = new ShareGroup(record.groupId());
      tools.groups().put(group.id, group);
    }
    if (group != null && record instanceof ShareEpoch && record.value() == null) {
      tools.groups().remove(group.id);
    } else if (group != null) {
      group.apply(record);
    }
  }

  public void onLoaded() {
    for (Group each : tools.groups().all()) {
      if (each instanceof ShareGroup group) {
        group.members.values().forEach(member -> sessions.touch(group, member));
      }
    }
  }

  /** Takes time off some members' sessions, and returns the least that one of them has left. */
  public long ageSessions(String groupId, long byMs, Predicate<String> memberIds) {
    ShareGroup group = ledger.find(groupId);
    if (group == null) {
      return Long.MAX_VALUE;
    }
    long leastMs = Long.MAX_VALUE;
    for (Sharer member : List.copyOf(group.members.values())) {
      if (memberIds.test(member.id)) {
        leastMs = Math.min(leastMs, member.session.shorten(tools.effects(), byMs));
      }
    }
    return leastMs;
  }

  public boolean has(String groupId) {
    return ledger.find(groupId) != null;
  }

  /** Takes a heartbeat that has no {@linkplain ShareHeartbeat#flaw flaw}. */
  public void heartbeat(ShareHeartbeat request, StateCalls states, Reply<Result> reply) {
    try {
      Result result = heartbeats.answer(request, states);
      boolean nothingNew =
          request.epoch() > 0
              && request.rackId() == null
              && result.epoch() == request.epoch()
              && result.assignment() == null;
      if (nothingNew) {
        reply.sendNow(result);
      } else {
        reply.send(result);
      }
    } catch (Refusal e) {
      reply.send(Result.failed(e.error, e.getMessage()));
    }
  }

  public ShareGroupDescription describe(String groupId) {
    try {
      ShareGroup group = ledger.require(groupId);
      List<ShareGroupDescription.Member> members =
          group.members.values().stream()
              .map(each -> new ShareGroupDescription.Member(each.id, each.profile, each.assigned))
              .toList();
      return new ShareGroupDescription(
          Errors.NONE, null, group.state(), group.epoch, group.targetEpoch, ASSIGNOR, members);
    } catch (Refusal e) {
      return ShareGroupDescription.failed(e.error, e.getMessage());
    }
  }

  /** The partitions in which a group has state; none if it is no share group. */
  public List<PartitionId> partitionsOf(String groupId) {
    List<PartitionId> partitions = new ArrayList<>();
    ShareGroup group = ledger.find(groupId);
    if (group != null) {
      group.topics.forEach(
          (id, topic) ->
              topic.initialized().forEach(index -> partitions.add(new PartitionId(id, index))));
    }
    Collections.sort(partitions);
    return partitions;
  }

  public void alterOffsets(
      String groupId, Map<PartitionId, Long> starts, StateCalls states, Reply<OffsetChange> reply) {
    work.alter(groupId, starts, states, reply::send);
  }

  public void deleteOffsets(
      String groupId, Set<Uuid> topicIds, StateCalls states, Reply<OffsetChange> reply) {
    work.deleteOffsets(groupId, topicIds, states, reply::send);
  }

  public void delete(String groupId, StateCalls states, Reply<Errors> reply) {
    work.deleteGroup(groupId, states, outcome -> reply.send(outcome.error()));
  }
}
