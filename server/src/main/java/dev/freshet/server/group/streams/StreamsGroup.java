package dev.freshet.server.group.streams;

import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.Holdings.Progress;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.record.StreamsGroupRecord;
import dev.freshet.server.group.record.StreamsGroupRecord.GroupEpoch;
import dev.freshet.server.group.record.StreamsGroupRecord.Kind;
import dev.freshet.server.group.record.StreamsGroupRecord.MemberDescribed;
import dev.freshet.server.group.record.StreamsGroupRecord.MemberHolds;
import dev.freshet.server.group.record.StreamsGroupRecord.MemberTargeted;
import dev.freshet.server.group.record.StreamsGroupRecord.TargetEpoch;
import dev.freshet.server.group.record.StreamsGroupRecord.Tombstone;
import dev.freshet.server.group.record.StreamsGroupRecord.TopologyStored;
import dev.freshet.server.group.record.StreamsMember;
import dev.freshet.server.group.record.TaskHoldings;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Topology;
import dev.freshet.server.group.record.Topology.Subtopology;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.registry.Group;
import dev.freshet.server.group.registry.GroupListing;
import dev.freshet.server.group.registry.GroupTools;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.group.registry.Pace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The state of one streams group, with the indexes that keep a heartbeat's work apart from the
 * group's size. Owned by its coordinator partition's executor.
 */
final class StreamsGroup implements Group {
  /** Epoch 0 means "joining" to a member, so even one that is assigned nothing gets more. */
  static final int FIRST_EPOCH = 1;

  final String id;
  final Pace pace = new Pace();
  final Directory directory;
  Topology topology = Topology.NONE;
  GroupEpoch epoch;
  int targetEpoch = FIRST_EPOCH;

  /** In session time: until then it waits for more members. Not stored. */
  long gathersUntilMs = Long.MIN_VALUE;

  /** The member that asked all to stop. Not stored: it asks for as long as it runs. */
  @Nullable String shutdownBy;

  private final Supplier<ClusterView> views;
  private final Map<String, Member> members = new LinkedHashMap<>();
  private final Map<String, Member> byInstanceId = new HashMap<>();
  private final Map<TaskId, List<Member>> holders = new HashMap<>();
  private final Map<String, Subtopology> byId = new HashMap<>();
  private final Map<String, String> readers = new HashMap<>();
  private final Set<Member> unsettled = new HashSet<>();
  private @Nullable Circumstances circumstances;
  private long targetTimestampMs = -1;

  StreamsGroup(String id, GroupTools tools) {
    this.id = id;
    this.views = tools.views();
    this.directory = new Directory(tools.randomIds());
    this.epoch = new GroupEpoch(id, FIRST_EPOCH, 0, -1, Map.of());
  }

  void apply(StreamsGroupRecord record) {
    if (record instanceof GroupEpoch next) {
      epoch = next;
    } else if (record instanceof TargetEpoch next) {
      targetEpoch = next.epoch();
      targetTimestampMs = next.timestampMs();
      members().forEach(this::checkSettled);
    } else if (record instanceof TopologyStored next) {
      adopt(next.topology());
    } else if (record instanceof MemberDescribed next) {
      describe(ensure(next.memberId()), next.metadata());
    } else if (record instanceof MemberTargeted next) {
      ensure(next.memberId()).target = next.target();
    } else if (record instanceof MemberHolds next) {
      hold(ensure(next.memberId()), next.holdings());
    } else if (record instanceof Tombstone gone && gone.kind() == Kind.MEMBER) {
      forget(gone.memberId());
    }
  }

  /** As of the latest metadata. It costs nothing while that stays the same. */
  Circumstances circumstances() {
    ClusterView view = views.get();
    if (circumstances == null || !circumstances.view().equals(view)) {
      circumstances = Circumstances.of(id, topology, view, circumstances);
    }
    return circumstances;
  }

  GroupEpoch nextEpoch() {
    Circumstances now = circumstances();
    return new GroupEpoch(
        id,
        epoch.epoch() + 1,
        now.topicsHash(),
        now.layout().isReady() ? topology.epoch() : -1,
        now.assignmentConfigs());
  }

  @Nullable Member member(String memberId) {
    return members.get(memberId);
  }

  @Nullable Member staticMember(@Nullable String instanceId) {
    return instanceId == null ? null : byInstanceId.get(instanceId);
  }

  Collection<Member> members() {
    return members.values();
  }

  int size() {
    return members.size();
  }

  @Nullable Subtopology subtopology(String subtopologyId) {
    return byId.get(subtopologyId);
  }

  /** The members that have a task, in either role. They are few. */
  List<Member> holdersOf(TaskId task) {
    return holders.getOrDefault(task, List.of());
  }

  boolean needsAssignment() {
    return epoch.epoch() > targetEpoch;
  }

  boolean isSettled() {
    return !needsAssignment() && unsettled.isEmpty();
  }

  String state() {
    if (isEmpty()) {
      return "Empty";
    }
    if (epoch.readyTopologyEpoch() != topology.epoch()) {
      return "NotReady";
    }
    if (needsAssignment()) {
      return "Assigning";
    }
    return isSettled() ? "Stable" : "Reconciling";
  }

  List<GroupRecord> tombstonesOf(Member member) {
    return List.of(
        new Tombstone(Kind.MEMBER_HOLDINGS, id, member.id),
        new Tombstone(Kind.MEMBER_TARGET, id, member.id),
        new Tombstone(Kind.MEMBER, id, member.id));
  }

  @Override
  public List<GroupRecord> tombstones() {
    List<GroupRecord> records = new ArrayList<>();
    members().forEach(member -> records.addAll(tombstonesOf(member)));
    Stream.of(Kind.TARGET_EPOCH, Kind.TOPOLOGY, Kind.GROUP_EPOCH)
        .forEach(kind -> records.add(new Tombstone(kind, id, "")));
    return records;
  }

  @Override
  public GroupListing listing() {
    return new GroupListing(id, "streams", state(), "streams");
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
    return epoch.epoch() - FIRST_EPOCH;
  }

  @Override
  public Predicate<String> subscribedTopics() {
    return topic -> !isEmpty() && readers.containsKey(topic);
  }

  @Override
  public Errors admitCommit(MemberClaim claim) {
    Member member = member(claim.memberId());
    if (member == null) {
      return isEmpty() && claim.generation() < 0 ? Errors.NONE : Errors.UNKNOWN_MEMBER_ID;
    }
    if (!claim.knowsMemberEpochs()) {
      return Errors.UNSUPPORTED_VERSION;
    }
    return claim.generation() <= member.holdings.epoch() ? Errors.NONE : Errors.STALE_MEMBER_EPOCH;
  }

  /**
   * A commit with an earlier epoch is good if the partition's task has been the member's since
   * then.
   */
  @Override
  public Errors admitCommitOf(MemberClaim claim, PartitionId partition) {
    Member member = member(claim.memberId());
    if (member == null || member.holdings.epoch() == claim.generation()) {
      return Errors.NONE;
    }
    String reader = readers.get(views.get().nameOf(partition.topicId()));
    Integer since =
        reader == null
            ? null
            : member.holdings.activeSince().get(new TaskId(reader, partition.index()));
    return since == null || since > claim.generation() ? Errors.STALE_MEMBER_EPOCH : Errors.NONE;
  }

  @Override
  public Errors admitFetch(MemberClaim claim) {
    Member member = member(claim.memberId());
    if (member == null) {
      return Errors.UNKNOWN_MEMBER_ID;
    }
    return member.holdings.epoch() == claim.generation() ? Errors.NONE : Errors.STALE_MEMBER_EPOCH;
  }

  private void adopt(Topology next) {
    topology = next;
    circumstances = null;
    byId.clear();
    readers.clear();
    for (Subtopology subtopology : next.subtopologies()) {
      byId.put(subtopology.id(), subtopology);
      subtopology.inputs().forEach(topic -> readers.put(topic, subtopology.id()));
    }
  }

  private Member ensure(String memberId) {
    Member member = members.computeIfAbsent(memberId, Member::new);
    checkSettled(member);
    return member;
  }

  private void forget(String memberId) {
    Member member = members.remove(memberId);
    if (member != null) {
      describe(member, StreamsMember.BLANK);
      hold(member, TaskHoldings.NONE);
      unsettled.remove(member);
    }
  }

  private void describe(Member member, StreamsMember next) {
    byInstanceId.remove(member.metadata.instanceId(), member);
    if (next.instanceId() != null) {
      byInstanceId.put(next.instanceId(), member);
    }
    if (!Objects.equals(member.metadata.endpoint(), next.endpoint())) {
      directory.revise(member);
    }
    member.metadata = next;
  }

  private void hold(Member member, TaskHoldings next) {
    if (member.metadata.endpoint() != null && !member.holdings.assigned().equals(next.assigned())) {
      directory.revise(member);
    }
    for (TaskId task : member.holdings.all()) {
      holders.computeIfPresent(
          task, (key, list) -> list.remove(member) && list.isEmpty() ? null : list);
    }
    next.all()
        .forEach(task -> holders.computeIfAbsent(task, key -> new ArrayList<>(2)).add(member));
    member.holdings = next;
    checkSettled(member);
  }

  private void checkSettled(Member member) {
    if (member.holdings.progress() == Progress.STABLE && member.holdings.epoch() == targetEpoch) {
      unsettled.remove(member);
    } else {
      unsettled.add(member);
    }
  }
}
