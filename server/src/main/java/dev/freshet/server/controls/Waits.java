package dev.freshet.server.controls;

import static dev.freshet.server.controls.ControlException.quoted;

import dev.freshet.server.controls.ControlException.Reason;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.security.acl.Access;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Blocks until brokers have come to a state. A wait outlasts a missing topic, group or leader. When
 * its time is up, it throws a {@link ControlException} that says what it last saw.
 */
public final class Waits {
  /**
   * With these a group is stable for a moment between taking partitions away and handing them on.
   */
  private static final Set<String> COOPERATIVE_ASSIGNORS = Set.of("cooperative-sticky", "stream");

  private final Nodes nodes;
  private final Access reader;
  private final BooleanSupplier wanted;

  /** One look at the brokers. Without a result, it leaves word of how to describe what it saw. */
  private static final class Look {
    Consumer<Sightings> seen = sightings -> {};
  }

  Waits(Nodes nodes, Access reader, BooleanSupplier wanted) {
    this.reader = reader;
    this.nodes = nodes;
    this.wanted = wanted;
  }

  /** Until a group has so many members and no rebalance is under way. */
  public GroupReport stable(String groupId, int members, Duration timeout) {
    if (members < 0) {
      throw ControlException.invalid("A number of members cannot be negative.");
    }
    return until(
        "group %s to be stable with %d member%s"
            .formatted(quoted(groupId), members, members == 1 ? "" : "s"),
        timeout,
        look -> {
          GroupReport group = members == 0 ? describeOrEmpty(groupId) : describe(groupId);
          look.seen = sightings -> sightings.group(group);
          boolean settled = members == 0 || (group.isStable() && !isHandingOver(group));
          return settled && group.members().size() == members ? group : null;
        });
  }

  /**
   * Until a group has committed every record of some topics.
   *
   * @param topics if empty, all that the group subscribes to, is assigned or has offsets in
   */
  public List<Position> noLag(String groupId, Collection<String> topics, Duration timeout) {
    return until(
        "group " + quoted(groupId) + " to have no lag",
        timeout,
        look -> {
          GroupReport group = describe(groupId);
          List<Position> positions = new GroupPositions(nodes).of(group, topics);
          // A rebalance may be about to show that the group consumes more.
          boolean topicsKnown =
              !topics.isEmpty()
                  || (!positions.isEmpty() && (group.isStable() || group.members().isEmpty()));
          look.seen =
              sightings -> {
                sightings.group(group).lagging(positions);
                if (!topicsKnown) {
                  sightings.line("Which topics it consumes is not known yet.");
                }
              };
          return topicsKnown && positions.stream().allMatch(at -> at.lag() == 0) ? positions : null;
        });
  }

  /** Until a query would find at least so many records, and then gives what it finds. */
  public RecordPage records(RecordQuery query, int count, Duration timeout) {
    if (count < 0) {
      throw ControlException.invalid("A number of records cannot be negative.");
    }
    TopicRecords records = new TopicRecords(nodes);
    Tally tally = new Tally(query, count);
    return until(
        "%d %srecord%s in topic %s"
            .formatted(
                count,
                query.committedOnly() ? "committed " : "",
                count == 1 ? "" : "s",
                quoted(query.topic())),
        timeout,
        look -> {
          TopicImage topic = nodes.topic(query.topic());
          List<Integer> indexes = TopicRecords.partitionsOf(topic, query);
          indexes.forEach(index -> tally.readOn(records, topic, index));
          int found = tally.found;
          look.seen =
              sightings -> sightings.line("It has " + found + ".").partitions(topic, indexes);
          if (found < count) {
            return null;
          }
          tally.startOver(); // Should records have been deleted since they were counted.
          RecordPage page = records.read(query);
          return page.truncated() || page.records().size() >= count ? page : null;
        });
  }

  /** Until a fault has hit at least so many requests. */
  public void hits(ActiveFault fault, long count, Duration timeout) {
    until(
        "fault %d to hit %d time%s".formatted(fault.id(), count, count == 1 ? "" : "s"),
        timeout,
        look -> {
          long hits = fault.hits();
          look.seen =
              sightings ->
                  sightings.line("It has hit " + hits + (hits == 1 ? " time." : " times."));
          return hits >= count ? fault : null;
        });
  }

  private <T> T until(String goal, Duration timeout, Function<Look, @Nullable T> attempt) {
    Patience patience = new Patience(timeout);
    Look look = new Look();
    do {
      try {
        T result = attempt.apply(look);
        if (result != null) {
          return result;
        }
      } catch (ControlException e) {
        if (e.reason() != Reason.NOT_FOUND && e.reason() != Reason.UNAVAILABLE) {
          throw e;
        }
        look.seen = sightings -> sightings.line(String.valueOf(e.getMessage()));
      }
    } while (wanted.getAsBoolean() && patience.pause());
    Sightings sightings = new Sightings(nodes, reader);
    try {
      look.seen.accept(sightings);
    } catch (ControlException e) {
      sightings.line(String.valueOf(e.getMessage()));
    }
    String outcome =
        wanted.getAsBoolean()
            ? "Waited " + timeout.toMillis() + " ms in vain for "
            : "Was interrupted while waiting for ";
    throw new ControlException(Reason.TIMED_OUT, outcome + goal + "." + sightings);
  }

  private GroupReport describe(String groupId) {
    return new GroupFinder(nodes).describe(groupId);
  }

  private GroupReport describeOrEmpty(String groupId) {
    try {
      return describe(groupId);
    } catch (ControlException e) {
      if (e.reason() != Reason.NOT_FOUND) {
        throw e;
      }
      return new GroupReport(groupId, "classic", "Dead", "", List.of());
    }
  }

  /** Whether a partition has been taken from one member and not yet given to another. */
  private boolean isHandingOver(GroupReport group) {
    if (!COOPERATIVE_ASSIGNORS.contains(group.assignor())) {
      return false;
    }
    Map<String, Set<Integer>> held = new HashMap<>();
    for (GroupReport.Member member : group.members()) {
      for (String name : member.topics()) {
        held.computeIfAbsent(name, unused -> new HashSet<>())
            .addAll(member.assignment().getOrDefault(name, List.of()));
      }
    }
    return nodes.image().topics().stream()
        .filter(topic -> held.containsKey(topic.name()))
        .anyMatch(
            topic -> held.getOrDefault(topic.name(), Set.of()).size() < topic.partitions().size());
  }

  /** Counts a query's records as they arrive, reading each only once. */
  private static final class Tally {
    int found;
    private final RecordQuery query;
    private final int enough;
    private final Map<Integer, Long> nextOffsets = new HashMap<>();

    Tally(RecordQuery query, int enough) {
      this.query = query;
      this.enough = enough;
    }

    void readOn(TopicRecords records, TopicImage topic, int index) {
      records.scan(
          topic,
          index,
          nextOffsets.getOrDefault(index, query.fromOffset()),
          query.committedOnly(),
          record -> {
            nextOffsets.put(index, record.offset() + 1);
            return ++found < enough;
          });
    }

    void startOver() {
      found = 0;
      nextOffsets.clear();
    }
  }
}
