package dev.freshet.server.group.consumer;

import dev.freshet.server.group.record.ConsumerGroupRecord;
import dev.freshet.server.group.record.ConsumerGroupRecord.GroupEpoch;
import dev.freshet.server.group.record.ConsumerGroupRecord.GroupEpochDeleted;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberDescribed;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberHolds;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberTargeted;
import dev.freshet.server.group.record.ConsumerGroupRecord.TargetEpoch;
import dev.freshet.server.group.record.ConsumerGroupRecord.TargetEpochDeleted;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.Holdings;
import dev.freshet.server.group.record.MemberMetadata;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.registry.Group;
import dev.freshet.server.group.registry.GroupListing;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.group.registry.Pace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The state of one consumer group, with the indexes that keep a heartbeat's work apart from the
 * group's size. Owned by its coordinator partition's executor.
 */
final class ConsumerGroup implements Group {
  /** Epoch 0 means "joining" to a member, so even one that is assigned nothing gets more. */
  static final int FIRST_EPOCH = 1;

  final String id;
  final SubscribedTopics topics = new SubscribedTopics();
  final Tally<String> assignorVotes = new Tally<>();
  final Tally<Integer> memberEpochs = new Tally<>();
  final Pace pace = new Pace();
  int epoch = FIRST_EPOCH;
  int targetEpoch = FIRST_EPOCH;
  long topicsHash;

  private final Map<String, Member> members = new LinkedHashMap<>();
  private final Map<String, Member> byInstanceId = new HashMap<>();
  private final Map<PartitionId, Member> holders = new HashMap<>();
  private final Tally<String> classicProtocols = new Tally<>();
  private int classicCount;
  private int unstableCount;
  private long targetTimestampMs = -1;

  ConsumerGroup(String id) {
    this.id = id;
  }

  void apply(ConsumerGroupRecord record) {
    if (record instanceof GroupEpoch next) {
      epoch = next.epoch();
      topicsHash = next.topicsHash();
    } else if (record instanceof TargetEpoch next) {
      targetEpoch = next.epoch();
      targetTimestampMs = next.timestampMs();
    } else if (record instanceof MemberDescribed next) {
      if (next.metadata() != null) {
        describe(ensure(next.memberId()), next.metadata());
      } else {
        forget(next.memberId());
      }
    } else if (record instanceof MemberTargeted next && next.target() != null) {
      ensure(next.memberId()).target = next.target();
    } else if (record instanceof MemberHolds next && next.holdings() != null) {
      hold(ensure(next.memberId()), next.holdings());
    }
    // A member's other tombstones only ever come together with that of its metadata.
  }

  @Nullable Member member(String memberId) {
    return members.get(memberId);
  }

  @Nullable Member staticMember(@Nullable String instanceId) {
    return instanceId == null ? null : byInstanceId.get(instanceId);
  }

  /** Checks that a member exists and, if it is static, that no newer instance has replaced it. */
  Errors identify(String memberId, @Nullable String instanceId) {
    Member member = instanceId == null ? member(memberId) : staticMember(instanceId);
    if (member == null) {
      return Errors.UNKNOWN_MEMBER_ID;
    }
    return member.id.equals(memberId) ? Errors.NONE : Errors.FENCED_INSTANCE_ID;
  }

  Collection<Member> members() {
    return members.values();
  }

  int size() {
    return members.size();
  }

  boolean isFreeFor(Member member, PartitionId partition) {
    return holders.getOrDefault(partition, member).equals(member);
  }

  boolean hasOnlyClassicMembers() {
    return classicCount == size();
  }

  /** The first of some protocols that every classic member supports; null if there is none. */
  @Nullable String firstSharedProtocol(Set<String> protocols) {
    return protocols.stream()
        .filter(name -> classicProtocols.of(name) == classicCount)
        .findFirst()
        .orElse(null);
  }

  boolean isStable() {
    return epoch == targetEpoch && unstableCount == 0 && memberEpochs.of(epoch) == size();
  }

  String state() {
    if (isEmpty()) {
      return "Empty";
    }
    if (epoch > targetEpoch) {
      return "Assigning";
    }
    return isStable() ? "Stable" : "Reconciling";
  }

  GroupEpoch nextEpoch() {
    return new GroupEpoch(id, epoch + 1, topicsHash);
  }

  List<GroupRecord> tombstonesOf(Member member) {
    return List.of(
        new MemberHolds(id, member.id, null),
        new MemberTargeted(id, member.id, null),
        new MemberDescribed(id, member.id, null));
  }

  @Override
  public GroupListing listing() {
    return new GroupListing(id, "consumer", state(), ConsumerProtocol.TYPE);
  }

  @Override
  public boolean isEmpty() {
    return members.isEmpty();
  }

  /** The last member's departure is stored as an assignment to nobody. */
  @Override
  public long emptiedAtMs() {
    return isEmpty() ? targetTimestampMs : -1;
  }

  @Override
  public int rebalances() {
    return epoch - FIRST_EPOCH;
  }

  @Override
  public Predicate<String> subscribedTopics() {
    return topics::mayInclude;
  }

  @Override
  public Errors admitCommit(MemberClaim claim) {
    if (isEmpty() && claim.generation() < 0) {
      return Errors.NONE;
    }
    Member member = member(claim.memberId());
    if (member == null) {
      return Errors.UNKNOWN_MEMBER_ID;
    }
    if (member.isClassic()) {
      return checkEpoch(member, claim);
    }
    if (!claim.knowsMemberEpochs()) {
      return Errors.UNSUPPORTED_VERSION;
    }
    return claim.generation() > member.holdings.epoch() ? Errors.STALE_MEMBER_EPOCH : Errors.NONE;
  }

  /**
   * A commit can cross a new epoch on the wire. It is good if the partition never left the member.
   */
  @Override
  public Errors admitCommitOf(MemberClaim claim, PartitionId partition) {
    Member member = member(claim.memberId());
    if (member == null || claim.generation() == member.holdings.epoch()) {
      return Errors.NONE;
    }
    Integer since = member.holdings.heldSince(partition);
    return since != null && since <= claim.generation() ? Errors.NONE : Errors.STALE_MEMBER_EPOCH;
  }

  @Override
  public Errors admitFetch(MemberClaim claim) {
    Member member = member(claim.memberId());
    return member == null ? Errors.UNKNOWN_MEMBER_ID : checkEpoch(member, claim);
  }

  @Override
  public List<GroupRecord> tombstones() {
    List<GroupRecord> records = new ArrayList<>();
    members().forEach(member -> records.addAll(tombstonesOf(member)));
    records.add(new TargetEpochDeleted(id));
    records.add(new GroupEpochDeleted(id));
    return records;
  }

  private static Errors checkEpoch(Member member, MemberClaim claim) {
    if (claim.generation() == member.holdings.epoch()) {
      return Errors.NONE;
    }
    return member.isClassic() ? Errors.ILLEGAL_GENERATION : Errors.STALE_MEMBER_EPOCH;
  }

  private Member ensure(String memberId) {
    Member member = members.get(memberId);
    if (member == null) {
      member = new Member(memberId);
      members.put(memberId, member);
      count(member.holdings, 1);
    }
    return member;
  }

  private void forget(String memberId) {
    Member member = members.remove(memberId);
    if (member != null) {
      describe(member, MemberMetadata.BLANK);
      hold(member, Holdings.NONE);
      count(Holdings.NONE, -1);
    }
  }

  private void describe(Member member, MemberMetadata next) {
    count(next, 1); // First, so that a regular expression that stays keeps its matches.
    count(member.metadata, -1);
    byInstanceId.remove(member.metadata.instanceId(), member);
    if (next.instanceId() != null) {
      byInstanceId.put(next.instanceId(), member);
    }
    member.metadata = next;
  }

  private void hold(Member member, Holdings next) {
    count(member.holdings, -1);
    member.holdings.all().forEach(partition -> holders.remove(partition, member));
    member.holdings = next;
    next.all().forEach(partition -> holders.put(partition, member));
    count(next, 1);
  }

  private void count(MemberMetadata metadata, int change) {
    topics.count(metadata, change);
    if (metadata.assignor() != null) {
      assignorVotes.add(metadata.assignor(), change);
    }
    if (metadata.classic() != null) {
      classicCount += change;
      metadata.classic().protocols().keySet().forEach(name -> classicProtocols.add(name, change));
    }
  }

  private void count(Holdings holdings, int change) {
    memberEpochs.add(holdings.epoch(), change);
    if (holdings.progress() != Holdings.Progress.STABLE) {
      unstableCount += change;
    }
  }
}
