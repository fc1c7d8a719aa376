package dev.freshet.server.controls;

import dev.freshet.server.api.Api;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.classic.LeaveResult;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.security.acl.Access;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.protocol.Errors;

/**
 * The controls of one broker, or of all the brokers of a cluster that were started with this
 * object. Faults and the clock outlast their restarts. docs/controls.md has the rules.
 *
 * <p>Any thread may call it. Calls block until their effect can be seen by clients, and fail with a
 * {@link ControlException}. The thread must not be interrupted while it reads or cleans a log. The
 * monitor keeps the operations that change data from overlapping.
 */
public final class Controls {
  private final Nodes nodes = new Nodes();
  private final Faults faults = new Faults();
  private final Presence presence = new Presence();
  private final Timeline timeline = new Timeline(nodes, presence, faults);
  private final List<Host> hosts = new CopyOnWriteArrayList<>();
  private boolean used;

  /** Makes a fault happen from now on. Of several that meet one request, the oldest acts first. */
  public ActiveFault inject(Fault fault) {
    Integer node = fault.node();
    if (node == null) {
      nodes.requireWholeCluster("inject this fault", "Name the node, and inject it there.");
    } else if (nodes.image().broker(node) == null) {
      throw ControlException.notFound("broker", node.toString());
    } else if (!nodes.knows(node)) {
      throw new ControlException(
          ControlException.Reason.ELSEWHERE,
          "Node " + node + " runs in another process. Inject it there.");
    }
    return faults.add(Faults.checked(fault, anyHost().apis()));
  }

  /** The faults that have not been removed, those that are used up too. */
  public List<ActiveFault> faults() {
    return faults.all();
  }

  public void removeFaults() {
    faults.all().forEach(ActiveFault::remove);
  }

  /** What time the brokers think it is. */
  public Instant now() {
    return Instant.ofEpochMilli(anyHost().clock().wallMs() + timeline.aheadMs());
  }

  /**
   * Skips time. On return, records, offsets, transactions and the sessions of members that are gone
   * have expired as they would have in that time. Members that are connected stay.
   */
  public synchronized void advanceClock(Duration by) {
    nodes.requireWholeCluster("advance the clock", "Use a single node, or the testkit's cluster.");
    timeline.advance(by, List.copyOf(hosts));
  }

  /** Leaves only the latest record of each key in a compacted topic, up to its very end. */
  public synchronized void compact(String topic) {
    Compaction.run(nodes, topic, now().toEpochMilli());
  }

  /** Removes a group's members as if their sessions had ended, and returns how many there were. */
  public int expireMembers(String groupId) {
    return outlastingElections(
        () -> {
          GroupReport group = describeGroup(groupId);
          GroupCoordinator coordinator =
              GroupFinder.coordinatorOf(nodes, groupId).groups().coordinator();
          if (group.protocol().equals("share") || group.protocol().equals("streams")) {
            GroupFinder.check(Patience.resultOf(coordinator.endSessions(groupId)), groupId);
            return group.members().size();
          }
          List<MemberClaim> members =
              group.members().stream()
                  .map(member -> new MemberClaim(member.id(), member.instanceId(), -1))
                  .toList();
          LeaveResult result = Patience.resultOf(coordinator.leave(groupId, members));
          GroupFinder.check(result.error(), groupId);
          return (int) result.memberErrors().stream().filter(Errors.NONE::equals).count();
        });
  }

  /**
   * Removes all topics, groups, offsets, transactions, faults, quotas and configs, and puts the
   * clock back. The topics of {@code freshet.initial.topics} start anew. Connections, users and
   * ACLs stay, and no producer id or topic id is ever given out again.
   */
  public void reset() {
    reset(List.of());
  }

  /** As {@link #reset()}, with further topics that start anew. No client ever finds one missing. */
  public synchronized void reset(List<NewTopic> further) {
    nodes.requireWholeCluster("reset", "Use a single node, or the testkit's cluster.");
    // A request that was held up must not be carried out after the reset.
    faults.all().forEach(fault -> fault.end(false));
    presence.noteReset();
    Map<String, NewTopic> topics = new LinkedHashMap<>();
    hosts.forEach(
        host -> host.initialTopics().forEach(each -> topics.putIfAbsent(each.name(), each)));
    further.forEach(each -> topics.putIfAbsent(each.name(), each));
    Reset.run(nodes, List.copyOf(topics.values()));
    presence.noteReset(); // For those that joined meanwhile.
    timeline.rewind(List.copyOf(hosts));
  }

  public GroupReport describeGroup(String groupId) {
    return outlastingElections(() -> new GroupFinder(nodes).describe(groupId));
  }

  /** A group's offsets and lag in some topics or, given none, in all that it consumes. */
  public List<Position> positions(String groupId, Collection<String> topics) {
    return outlastingElections(() -> new GroupPositions(nodes).of(describeGroup(groupId), topics));
  }

  /** Reads records with no consumer. */
  public RecordPage read(RecordQuery query) {
    return outlastingElections(
        () -> {
          TopicImage topic = nodes.topic(query.topic());
          DecidedTransactions.awaitMarkers(nodes, topic, TopicRecords.partitionsOf(topic, query));
          return new TopicRecords(nodes).read(query);
        });
  }

  /** The things to wait for, as in {@code await().stable("billing", 2, timeout)}. */
  public Waits await() {
    return awaitFor(Access.ALL, () -> true);
  }

  /** As {@link #await}, for a remote caller who may not see everything, and may go away. */
  public Waits awaitFor(Access caller, BooleanSupplier stillThere) {
    return new Waits(nodes, caller, stillThere);
  }

  // What follows is for the broker's wiring.

  /**
   * The clock that a broker gives its logs and coordinators.
   *
   * @param storedAheadMs how far its data has been moved ahead; only the first broker's counts
   */
  public synchronized Clock clockOver(Clock real, long storedAheadMs) {
    if (!used) {
      used = true;
      timeline.resumeAt(storedAheadMs);
    }
    return new ShiftedClock(real, timeline::aheadMs);
  }

  /** Takes a broker in, and returns what turns each row of its table into the one to serve. */
  public UnaryOperator<Api<?>> attach(Host host) {
    nodes.add(host.node());
    hosts.add(host);
    return new Seam(host, presence, faults)::wrap;
  }

  /** Waits for an operation that is at work on the broker's files. */
  public synchronized void detach(Host host) {
    hosts.remove(host);
    nodes.remove(host.node());
  }

  /** Applies retention to a broker's records by their age on the moved clock. */
  public synchronized void cleanLogs(Host host) {
    if (timeline.aheadMs() > 0 && hosts.contains(host)) {
      timeline.cleanLogs(host);
    }
  }

  /** With every broker stopped there is none to outlast, so it fails at once. */
  private <T> T outlastingElections(Supplier<T> attempt) {
    anyHost();
    return Patience.retrying(attempt);
  }

  private Host anyHost() {
    return hosts.stream()
        .findAny()
        .orElseThrow(() -> ControlException.unavailable("No broker is running."));
  }
}
