package dev.freshet.server.group.streams;

import static dev.freshet.server.config.ConfigException.printable;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.StreamsGroupSettings;
import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.group.classic.ClassicGroups;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.Holdings;
import dev.freshet.server.group.record.StreamsGroupRecord.GroupEpoch;
import dev.freshet.server.group.record.StreamsGroupRecord.TargetEpoch;
import dev.freshet.server.group.record.StreamsGroupRecord.TopologyStored;
import dev.freshet.server.group.record.StreamsMember;
import dev.freshet.server.group.record.TaskHoldings;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.group.record.Topology;
import dev.freshet.server.group.registry.Group;
import dev.freshet.server.group.registry.GroupRegistry;
import dev.freshet.server.group.registry.GroupTools;
import dev.freshet.server.group.registry.Refusal;
import dev.freshet.server.group.streams.Status.Code;
import dev.freshet.server.group.streams.StreamsAnswer.Orders;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Decides what a StreamsGroupHeartbeat means: a join, a departure, or a step toward the target. */
final class StreamsHeartbeats {
  private final GroupRegistry groups;
  private final Effects<GroupRecord> effects;
  private final ClassicGroups classic;
  private final Membership membership;
  private final TaskPlanner planner;
  private final int maxSize;

  StreamsHeartbeats(GroupTools tools, ClassicGroups classic, Membership membership) {
    this.groups = tools.groups();
    this.effects = tools.effects();
    this.classic = classic;
    this.membership = membership;
    this.planner = new TaskPlanner(tools);
    this.maxSize = tools.config().get(StreamsGroupSettings.MAX_SIZE);
  }

  StreamsAnswer answer(StreamsHeartbeat request) throws Refusal {
    if (request.topology() != null) {
      StreamsGroup group = groupFor(request.groupId(), request.topology());
      return advance(group, join(group, request), request);
    }
    StreamsGroup group = find(request.groupId());
    Member member = identify(group, request);
    if (request.epoch() < 0) {
      noteShutdown(group, request);
      if (request.epoch() == StreamsHeartbeat.LEAVING) {
        membership.remove(group, member);
      } else {
        membership.vacate(group, member);
      }
      return new StreamsAnswer.Left();
    }
    checkEpoch(member.holdings, request);
    checkOwned(group, member, request.owned());
    return advance(
        group, membership.enter(group, member.id, request.appliedTo(member.metadata)), request);
  }

  StreamsGroup find(String groupId) throws Refusal {
    Group found = groups.get(groupId);
    if (found instanceof StreamsGroup group) {
      return group;
    }
    throw Refusal.noGroup(groupId, "streams", found);
  }

  /**
   * Makes the group if the id is free, or belongs to an empty classic group, whose offsets stay.
   */
  private StreamsGroup groupFor(String groupId, Topology topology) throws Refusal {
    Group found = groups.get(groupId);
    if (found == null || (found.isEmpty() && found.listing().type().equals("classic"))) {
      groups.requireMemoryFor(groupId);
      List<GroupRecord> records =
          List.of(
              new GroupEpoch(groupId, StreamsGroup.FIRST_EPOCH, 0, -1, Map.of()),
              new TargetEpoch(groupId, StreamsGroup.FIRST_EPOCH, effects.wallMs()),
              new TopologyStored(groupId, topology));
      if (!classic.replace(groupId, records)) {
        throw Refusal.notStored(effects);
      }
    }
    StreamsGroup group = find(groupId);
    if (topology.epoch() >= group.topology.epoch() && !topology.equals(group.topology)) {
      throw new Refusal(
          Errors.INVALID_REQUEST,
          "The group has another topology, which cannot be updated. Delete the group, or use a new application id.");
    }
    return group;
  }

  /** A member may repeat its join, as when it missed the answer. Another instance must wait. */
  private Member join(StreamsGroup group, StreamsHeartbeat request) throws Refusal {
    StreamsMember metadata = request.appliedTo(StreamsMember.BLANK);
    Member known = group.member(request.memberId());
    Member former = group.staticMember(metadata.instanceId());
    if (former != null && !former.equals(known)) {
      if (former.holdings.epoch() != Holdings.AWAY) {
        throw new Refusal(
            Errors.UNRELEASED_INSTANCE_ID,
            "Member " + printable(former.id) + " has this instance id, and has not left.");
      }
      if (known != null) {
        throw new Refusal(Errors.INVALID_REQUEST, "The member id belongs to another instance.");
      }
      return membership.succeed(group, former, request.memberId(), metadata);
    }
    if (known != null && !known.metadata.processId().equals(metadata.processId())) {
      return membership.succeed(group, known, known.id, metadata);
    }
    if (known == null && group.size() >= maxSize) {
      throw new Refusal(
          Errors.GROUP_MAX_SIZE_REACHED,
          "The group has "
              + maxSize
              + " members, as many as "
              + StreamsGroupSettings.MAX_SIZE
              + " allows.");
    }
    if (known == null) {
      groups.requireMemoryFor(group.id);
    }
    if (group.isEmpty()) {
      group.gathersUntilMs =
          effects.sessionTimeMs() + group.circumstances().settings().initialDelayMs();
    }
    return membership.enter(group, request.memberId(), metadata);
  }

  private Orders advance(StreamsGroup group, Member member, StreamsHeartbeat request)
      throws Refusal {
    noteShutdown(group, request);
    Layout layout = group.circumstances().layout();
    member.offsets.update(request.offsets(), layout, effects);
    member.endOffsets.update(request.endOffsets(), layout, effects);
    TaskHoldings before = member.holdings;
    Status delay = planner.update(group);
    membership.reconcile(group, member, request.epoch(), request.owned());
    Tasks tasks = member.holdings.assigned();
    // A member that has missed an answer says what it runs, which shows what it lacks.
    boolean mayNotKnow =
        request.epoch() != before.epoch()
            || request.epoch() == Holdings.JOINING
            || !tasks.equals(before.assigned())
            || (request.owned() != null && !tasks.equals(request.owned()));
    Circumstances now = group.circumstances();
    int directoryEpoch = group.directory.epoch(now.layout());
    return new Orders(
        member.holdings.epoch(),
        intervalMs(group, now),
        now.settings(),
        statuses(group, member, now, delay),
        mayNotKnow ? tasks : null,
        directoryEpoch,
        directoryEpoch == request.directoryEpoch()
            ? null
            : group.directory.entries(group, now.layout()),
        group.topology,
        now.layout().missing);
  }

  /**
   * A group that waits for its topics is not hurried: a client logs each status, and gives up on a
   * missing source topic after two intervals.
   */
  private int intervalMs(StreamsGroup group, Circumstances now) {
    long nowMs = effects.sessionTimeMs();
    int usualMs = now.timing().heartbeatIntervalMs();
    if (!now.layout().isReady()) {
      return usualMs;
    }
    return nowMs < group.gathersUntilMs
        ? (int) Math.min(usualMs, group.gathersUntilMs - nowMs)
        : group.pace.heartbeatIntervalMs(nowMs, group.isSettled(), group.size(), now.timing());
  }

  private static List<Status> statuses(
      StreamsGroup group, Member member, Circumstances now, @Nullable Status delay) {
    List<Status> statuses = new ArrayList<>();
    if (member.metadata.topologyEpoch() < group.topology.epoch()) {
      statuses.add(
          new Status(
              Code.STALE_TOPOLOGY,
              "The member has topology epoch %d, but the group has %d."
                  .formatted(member.metadata.topologyEpoch(), group.topology.epoch())));
    }
    if (delay != null) {
      statuses.add(delay);
    }
    if (now.layout().obstacle != null) {
      statuses.add(now.layout().obstacle);
    }
    if (group.shutdownBy != null) {
      statuses.add(
          new Status(
              Code.SHUTDOWN_APPLICATION,
              "Member "
                  + printable(group.shutdownBy)
                  + " has asked the whole application to shut down."));
    }
    List<String> lacking =
        now.settings().requiredTags().stream()
            .filter(tag -> !member.metadata.tags().containsKey(tag))
            .map(ConfigException::printable)
            .toList();
    if (!lacking.isEmpty()) {
      statuses.add(
          new Status(
              Code.MISSING_CLIENT_TAGS,
              "The member lacks the tags "
                  + Status.list(lacking)
                  + ". Set each as client.tag.<name>."));
    }
    return statuses;
  }

  private static void noteShutdown(StreamsGroup group, StreamsHeartbeat request) {
    if (request.shutdown() && group.shutdownBy == null) {
      group.shutdownBy = request.memberId();
    }
  }

  private static Member identify(StreamsGroup group, StreamsHeartbeat request) throws Refusal {
    String instanceId = request.profile().instanceId();
    Member member =
        instanceId == null ? group.member(request.memberId()) : group.staticMember(instanceId);
    if (member == null) {
      throw Refusal.noMember(group.id, request.memberId());
    }
    if (!member.id.equals(request.memberId())) {
      throw new Refusal(
          Errors.FENCED_INSTANCE_ID, "Another member has taken over the instance id.");
    }
    return member;
  }

  /** A member that missed an answer has the epoch before, and runs only what it still holds. */
  private static void checkEpoch(TaskHoldings holdings, StreamsHeartbeat request) throws Refusal {
    Tasks owned = request.owned();
    if (request.epoch() != holdings.epoch()
        && (request.epoch() != holdings.previousEpoch()
            || owned == null
            || !owned.stream().allMatch(holdings::contains))) {
      throw new Refusal(
          Errors.FENCED_MEMBER_EPOCH,
          "The member has epoch %d, not %d. It must give up its tasks and join again."
              .formatted(holdings.epoch(), request.epoch()));
    }
  }

  /** A task that has ceased to exist may be reported for as long as the member holds it. */
  private static void checkOwned(StreamsGroup group, Member member, @Nullable Tasks owned)
      throws Refusal {
    Layout layout = group.circumstances().layout();
    if (owned != null && layout.isReady()) {
      TaskId unknown =
          owned.stream()
              .filter(task -> !layout.has(task) && !member.holdings.contains(task))
              .findAny()
              .orElse(null);
      if (unknown != null) {
        throw new Refusal(
            Errors.INVALID_REQUEST,
            "The topology has no task " + printable(unknown.toString()) + ".");
      }
    }
  }
}
