package dev.freshet.server.group.streams;

import dev.freshet.server.group.record.StreamsMember;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.group.record.Topology.Subtopology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Whereabouts} of a group's members, under an epoch by which a member says which it
 * knows.
 *
 * <p>The epoch is not stored. It is 0 until some member has an endpoint, and then starts from a
 * random number, so that no member takes a new coordinator's directory for the one that it has.
 */
final class Directory {
  private final Supplier<UUID> randomIds;
  private final Map<Member, Whereabouts> known = new HashMap<>();
  private @Nullable Layout layout;
  private int epoch;

  Directory(Supplier<UUID> randomIds) {
    this.randomIds = randomIds;
  }

  /** Notes that a member's endpoint has changed, or the tasks behind it. */
  void revise(Member member) {
    known.remove(member);
    advance();
  }

  int epoch(Layout current) {
    if (!current.equals(layout)) {
      layout = current;
      known.clear();
      if (epoch != 0) {
        advance();
      }
    }
    return epoch;
  }

  /** Follows a call of {@link #epoch} with the same layout. */
  List<Whereabouts> entries(StreamsGroup group, Layout current) {
    List<Whereabouts> entries = new ArrayList<>();
    if (epoch != 0) {
      for (Member member : group.members()) {
        StreamsMember.Endpoint endpoint = member.metadata.endpoint();
        Tasks tasks = member.holdings.assigned();
        if (endpoint != null) {
          entries.add(
              known.computeIfAbsent(
                  member,
                  key ->
                      new Whereabouts(
                          endpoint,
                          inputsOf(tasks.active(), group, current),
                          inputsOf(tasks.standby(), group, current))));
        }
      }
    }
    return entries;
  }

  private void advance() {
    epoch = Math.floorMod(epoch == 0 ? randomIds.get().hashCode() : epoch, Integer.MAX_VALUE) + 1;
  }

  private static Map<String, List<Integer>> inputsOf(
      Set<TaskId> tasks, StreamsGroup group, Layout layout) {
    Map<String, List<Integer>> inputs = new TreeMap<>();
    TaskId.bySubtopology(tasks)
        .forEach(
            (id, partitions) -> {
              Subtopology subtopology = group.subtopology(id);
              for (String topic : subtopology == null ? List.<String>of() : subtopology.inputs()) {
                int count = layout.partitionCount(topic);
                List<Integer> existing =
                    partitions.stream().takeWhile(index -> index < count).toList();
                if (!existing.isEmpty()) {
                  inputs.put(topic, existing);
                }
              }
            });
    return inputs;
  }
}
