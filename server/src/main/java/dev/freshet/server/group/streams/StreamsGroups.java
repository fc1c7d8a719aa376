package dev.freshet.server.group.streams;

import dev.freshet.server.coordinator.Reply;
import dev.freshet.server.group.classic.ClassicGroups;
import dev.freshet.server.group.classic.JoinRequest;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.GroupRecord.ClassicGroupSettled;
import dev.freshet.server.group.record.StreamsGroupRecord;
import dev.freshet.server.group.record.StreamsGroupRecord.Kind;
import dev.freshet.server.group.record.StreamsGroupRecord.Tombstone;
import dev.freshet.server.group.registry.GroupTools;
import dev.freshet.server.group.registry.Refusal;
import dev.freshet.server.group.streams.StreamsGroupDescription.MemberDescription;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The streams groups of one coordinator partition. Owned by that partition's executor. */
public final class StreamsGroups {
  private final GroupTools tools;
  private final ClassicGroups classic;
  private final Membership membership;
  private final StreamsHeartbeats heartbeats;

  public StreamsGroups(GroupTools tools, ClassicGroups classic) {
    this.tools = tools;
    this.classic = classic;
    this.membership = new Membership(tools);
    this.heartbeats = new StreamsHeartbeats(tools, classic, membership);
  }

  public void apply(StreamsGroupRecord record) {
    StreamsGroup group = find(record.groupId());
    if (group == null && !(record instanceof Tombstone)) {
      group = new StreamsGroup(record.groupId(), tools);
      tools.groups().put(group.id, group);
    }
    if (group != null && record instanceof Tombstone gone && gone.kind() == Kind.GROUP_EPOCH) {
      tools.groups().remove(group.id);
    } else if (group != null) {
      group.apply(record);
    }
  }

  public void onLoaded() {
    tools.groups().ids().stream()
        .map(this::find)
        .filter(Objects::nonNull)
        .forEach(membership::resume);
  }

  /** Takes a heartbeat that has passed its {@linkplain StreamsHeartbeat#check check}. */
  public void heartbeat(StreamsHeartbeat request, Reply<StreamsAnswer> reply) {
    try {
      StreamsAnswer answer = heartbeats.answer(request);
      if (request.owned() == null
          && answer instanceof StreamsAnswer.Orders orders
          && orders.epoch() == request.epoch()
          && orders.tasks() == null) {
        reply.sendNow(answer);
      } else {
        reply.send(answer);
      }
    } catch (Refusal e) {
      reply.send(new StreamsAnswer.Refused(e.error, e.getMessage()));
    }
  }

  public StreamsGroupDescription describe(String groupId) {
    try {
      StreamsGroup group = heartbeats.find(groupId);
      return new StreamsGroupDescription(
          Errors.NONE,
          null,
          group.state(),
          group.epoch.epoch(),
          group.targetEpoch,
          group.circumstances().layout().resolved(),
          group.members().stream()
              .map(
                  each ->
                      new MemberDescription(
                          each.id,
                          each.metadata,
                          each.holdings,
                          each.target,
                          each.offsets.byTask(),
                          each.endOffsets.byTask()))
              .toList());
    } catch (Refusal e) {
      return StreamsGroupDescription.failed(e.error, e.getMessage());
    }
  }

  /**
   * Makes way for a classic member, or says why it cannot. An empty streams group becomes an empty
   * classic one, and its offsets stay.
   */
  public Errors yieldTo(JoinRequest request) {
    StreamsGroup group = find(request.groupId());
    if (group == null) {
      return Errors.NONE;
    }
    Errors flaw = classic.checkAlone(request);
    if (flaw != Errors.NONE) {
      return flaw;
    }
    if (!group.isEmpty()) {
      return Errors.INCONSISTENT_GROUP_PROTOCOL;
    }
    if (!request.memberId().isEmpty()) {
      return Errors.UNKNOWN_MEMBER_ID;
    }
    List<GroupRecord> records = new ArrayList<>(group.tombstones());
    records.add(
        new ClassicGroupSettled(
            group.id, "consumer", 0, null, null, tools.effects().wallMs(), List.of()));
    return tools.effects().write(records) ? Errors.NONE : Errors.UNKNOWN_SERVER_ERROR;
  }

  /** Takes time off some members' sessions, and returns the least that one of them has left. */
  public long ageSessions(String groupId, long byMs, Predicate<String> memberIds) {
    StreamsGroup group = find(groupId);
    return group == null
        ? Long.MAX_VALUE
        : List.copyOf(group.members()).stream()
            .filter(member -> memberIds.test(member.id))
            .mapToLong(member -> member.session.shorten(tools.effects(), byMs))
            .min()
            .orElse(Long.MAX_VALUE);
  }

  private @Nullable StreamsGroup find(String groupId) {
    return tools.groups().get(groupId) instanceof StreamsGroup group ? group : null;
  }
}
