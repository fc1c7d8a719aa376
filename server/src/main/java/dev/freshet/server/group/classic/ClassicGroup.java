package dev.freshet.server.group.classic;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.GroupRecord.ClassicGroupSettled;
import dev.freshet.server.group.record.StoredMember;
import dev.freshet.server.group.registry.Group;
import dev.freshet.server.group.registry.GroupListing;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.runtime.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The state of one classic group. {@link Rebalancer} moves it from phase to phase. Owned by its
 * coordinator partition's executor.
 *
 * <p>Only the settled phases, stable and empty, are in the log, and only {@link #apply} enters
 * them. A rebalance that a restart interrupts is simply begun again by the members.
 */
final class ClassicGroup implements Group {
  final String id;
  final Roster roster;

  /** The ids that were handed out to clients that have yet to join with them. */
  final Map<String, Clock.Timer> pendingIds = new HashMap<>();

  Phase phase = Phase.EMPTY;
  int generation;
  String protocolType = "";
  @Nullable String protocolName;

  /** The leader of the current generation, who may have left since. */
  String leaderId = "";

  /** Ends the wait for joins or for syncs. */
  Clock.Timer phaseTimer = () -> {};

  /** Whether the group was empty, and holds its first generation back for more members. */
  boolean inInitialDelay;

  private final Effects<GroupRecord> effects;
  private long settledAtMs = -1;

  ClassicGroup(String id, Effects<GroupRecord> effects) {
    this.id = id;
    this.effects = effects;
    this.roster = new Roster(effects);
  }

  /** Settles the group. Members that it already has keep their sessions and waiting requests. */
  void apply(ClassicGroupSettled record) {
    phase = record.members().isEmpty() ? Phase.EMPTY : Phase.STABLE;
    generation = record.generation();
    protocolType = record.protocolType();
    protocolName = record.protocolName();
    leaderId = Objects.requireNonNullElse(record.leaderId(), "");
    settledAtMs = record.stateTimestampMs();
    for (StoredMember stored : record.members()) {
      Member member = roster.get(stored.id());
      if (member == null) {
        member = Member.restore(stored, requireNonNull(protocolName));
        roster.add(member);
      }
      member.assignment = stored.assignment();
    }
  }

  /** Makes the group stable with an assignment, unless that is too large to store. */
  boolean settle(Function<Member, byte[]> assignments) {
    List<StoredMember> members = storedMembers(protocolName, assignments);
    return effects.write(
        List.of(
            new ClassicGroupSettled(
                id, protocolType, generation, protocolName, leaderId, effects.wallMs(), members)));
  }

  /** Starts a generation that has no members. */
  void settleEmpty() {
    var record =
        new ClassicGroupSettled(
            id, protocolType, generation + 1, null, null, effects.wallMs(), List.of());
    if (!effects.write(List.of(record))) {
      apply(record); // The members are gone all the same, and would time out again after a restart.
    }
  }

  /** Checks that a request comes from a member of the current generation. */
  Errors verify(MemberClaim claim) {
    Errors error = roster.identify(claim.memberId(), claim.instanceId());
    return error == Errors.NONE && claim.generation() != generation
        ? Errors.ILLEGAL_GENERATION
        : error;
  }

  Member member(String memberId) {
    return requireNonNull(roster.get(memberId));
  }

  boolean isLeader(Member member) {
    return member.id.equals(leaderId);
  }

  /** Starts a member's session afresh. */
  void touch(Member member) {
    member.lastSeenMs = effects.sessionTimeMs();
  }

  /** The current generation, as a member is told of it. */
  JoinResult joinResult(Member member, boolean skipAssignment) {
    List<StoredMember> members =
        isLeader(member) ? storedMembers(protocolName, each -> Member.NO_BYTES) : List.of();
    return new JoinResult(
        Errors.NONE,
        member.id,
        generation,
        protocolType,
        protocolName,
        leaderId,
        skipAssignment,
        members);
  }

  SyncResult syncResult(Member member) {
    return new SyncResult(Errors.NONE, protocolType, protocolName, member.assignment);
  }

  GroupDescription describe() {
    String shownProtocol = phase == Phase.STABLE ? protocolName : null;
    return new GroupDescription(
        Errors.NONE,
        null,
        phase.state,
        protocolType,
        Objects.requireNonNullElse(shownProtocol, ""),
        storedMembers(shownProtocol, member -> member.assignment));
  }

  @Override
  public GroupListing listing() {
    return new GroupListing(id, "classic", phase.state, protocolType);
  }

  @Override
  public boolean isEmpty() {
    return phase == Phase.EMPTY;
  }

  @Override
  public long emptiedAtMs() {
    return isEmpty() ? settledAtMs : -1;
  }

  @Override
  public int rebalances() {
    return generation;
  }

  @Override
  public boolean isRebalancing() {
    return phase == Phase.JOINING || phase == Phase.SYNCING;
  }

  @Override
  public @Nullable Predicate<String> subscribedTopics() {
    return isEmpty() || protocolType.equals(Subscriptions.CONSUMER_PROTOCOL_TYPE)
        ? Subscriptions.of(roster.list(), protocolName)
        : null;
  }

  @Override
  public Errors admitCommit(MemberClaim claim) {
    if (isEmpty() && claim.generation() < 0) {
      return Errors.NONE;
    }
    Errors error = verify(claim);
    if (error != Errors.NONE) {
      return error;
    }
    // While joins are collected, members commit what they are about to give up. Once the new
    // generation has begun, they do not yet know what they own.
    if (phase == Phase.SYNCING) {
      return Errors.REBALANCE_IN_PROGRESS;
    }
    touch(member(claim.memberId()));
    return Errors.NONE;
  }

  @Override
  public List<GroupRecord> tombstones() {
    return List.of(new GroupRecord.ClassicGroupDeleted(id));
  }

  private List<StoredMember> storedMembers(
      @Nullable String protocol, Function<Member, byte[]> assignments) {
    List<StoredMember> members = new ArrayList<>(roster.size());
    for (Member member : roster.list()) {
      members.add(member.toStored(protocol, assignments.apply(member)));
    }
    return members;
  }
}
