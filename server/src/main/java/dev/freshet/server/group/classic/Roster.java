package dev.freshet.server.group.classic;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.coordinator.Reply;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The members of a classic group. It keeps counts as they come and go, so that no single join has
 * to look at the other members.
 */
final class Roster {
  private final Map<String, Member> byId = new LinkedHashMap<>();
  private final Map<String, Member> byInstanceId = new HashMap<>();
  private final Map<String, Integer> supportersByProtocol = new HashMap<>();
  private final Effects<?> effects;
  private int joinedCount;

  Roster(Effects<?> effects) {
    this.effects = effects;
  }

  @Nullable Member get(String memberId) {
    return byId.get(memberId);
  }

  @Nullable Member getStatic(@Nullable String instanceId) {
    return instanceId == null ? null : byInstanceId.get(instanceId);
  }

  /** The members, oldest first, in a list that later changes leave alone. */
  List<Member> list() {
    return List.copyOf(byId.values());
  }

  int size() {
    return byId.size();
  }

  /** How many members wait for an answer to their join. */
  int joinedCount() {
    return joinedCount;
  }

  /** Checks that a member exists and, if it is static, that no newer instance has replaced it. */
  Errors identify(String memberId, @Nullable String instanceId) {
    Member member = instanceId == null ? get(memberId) : getStatic(instanceId);
    if (member == null) {
      return Errors.UNKNOWN_MEMBER_ID;
    }
    return member.id.equals(memberId) ? Errors.NONE : Errors.FENCED_INSTANCE_ID;
  }

  void add(Member member) {
    byId.put(member.id, member);
    if (member.profile.instanceId() != null) {
      byInstanceId.put(member.profile.instanceId(), member);
    }
    count(member, 1);
  }

  /** Removes a member, and fails with an error whatever request it has waiting. */
  void remove(Member member, Errors error) {
    byId.remove(member.id);
    if (member.profile.instanceId() != null) {
      byInstanceId.remove(member.profile.instanceId(), member);
    }
    count(member, -1);
    member.sessionTimer.cancel();
    answerJoin(
        member, JoinResult.failed(error, error == Errors.UNKNOWN_MEMBER_ID ? "" : member.id));
    member.answerSync(SyncResult.failed(error));
  }

  void update(Member member, MemberProfile next) {
    count(member, -1);
    member.profile = member.profile.updatedBy(next);
    count(member, 1);
  }

  void parkJoin(Member member, Reply<JoinResult> reply) {
    // An earlier join is one that the client has given up on, but its connection is owed an answer.
    answerJoin(member, JoinResult.failed(Errors.REBALANCE_IN_PROGRESS, member.id));
    member.parkedJoin = reply;
    joinedCount++;
  }

  void answerJoin(Member member, JoinResult result) {
    Reply<JoinResult> reply = member.parkedJoin;
    if (reply != null) {
      member.parkedJoin = null;
      joinedCount--;
      reply.send(result);
    }
  }

  /** The first protocol of a profile that every member supports; null if there is none. */
  @Nullable String firstSharedProtocol(MemberProfile profile) {
    for (String name : profile.protocols().keySet()) {
      if (supportersByProtocol.getOrDefault(name, 0) == byId.size()) {
        return name;
      }
    }
    return null;
  }

  /** The shared protocol that most members prefer. Joins are refused unless there is one. */
  String electProtocol() {
    Map<String, Integer> votes = new LinkedHashMap<>();
    for (Member member : byId.values()) {
      votes.merge(requireNonNull(firstSharedProtocol(member.profile)), 1, Integer::sum);
    }
    return Collections.max(votes.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  int longestRebalanceTimeoutMs() {
    int longestMs = 0;
    for (Member member : byId.values()) {
      longestMs = Math.max(longestMs, member.profile.rebalanceTimeoutMs());
    }
    return longestMs;
  }

  private void count(Member member, int change) {
    effects.hold(change * member.profile.heapBytes());
    for (String name : member.profile.protocols().keySet()) {
      if (supportersByProtocol.merge(name, change, Integer::sum) == 0) {
        supportersByProtocol.remove(name);
      }
    }
  }
}
