package dev.freshet.server.group.streams;

import dev.freshet.server.group.record.StreamsGroupRecord.GroupEpoch;
import dev.freshet.server.group.record.StreamsGroupRecord.MemberTargeted;
import dev.freshet.server.group.record.StreamsGroupRecord.TargetEpoch;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.group.record.Topology.Subtopology;
import dev.freshet.server.group.registry.GroupTools;
import dev.freshet.server.group.registry.Refusal;
import dev.freshet.server.group.streams.Status.Code;
import dev.freshet.server.group.streams.StickyAssignment.Candidate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Keeps the members' targets in step with the group, its topics and its configs. */
final class TaskPlanner {
  private final GroupTools tools;

  TaskPlanner(GroupTools tools) {
    this.tools = tools;
  }

  /**
   * Computes new targets if they are needed and due, and returns the reason if it puts that off.
   */
  @Nullable Status update(StreamsGroup group) throws Refusal {
    GroupEpoch next = group.nextEpoch();
    if (next.topicsHash() != group.epoch.topicsHash()
        || next.readyTopologyEpoch() != group.epoch.readyTopologyEpoch()
        || !next.configs().equals(group.epoch.configs())) {
      tools.write(next);
    }
    long nowMs = tools.effects().sessionTimeMs();
    if (!group.needsAssignment()) {
      return null;
    }
    if (nowMs < group.gathersUntilMs) {
      return new Status(
          Code.ASSIGNMENT_DELAYED,
          "The group waits for more members, as its initial rebalance delay asks.");
    }
    if (!group.pace.mayAssign(nowMs)) {
      return new Status(
          Code.ASSIGNMENT_DELAYED, "The group waits for its assignment interval to pass.");
    }
    assign(group, group.circumstances());
    return null;
  }

  /**
   * Each target is a write of its own. Until the last is stored, the target epoch shows them to be
   * unfinished.
   */
  private void assign(StreamsGroup group, Circumstances now) throws Refusal {
    List<TaskId> tasks = new ArrayList<>();
    Set<String> stateful = new HashSet<>();
    for (Subtopology subtopology : group.topology.subtopologies()) {
      IntStream.range(0, now.layout().taskCount(subtopology.id()))
          .forEach(partition -> tasks.add(new TaskId(subtopology.id(), partition)));
      if (!subtopology.changelogs().isEmpty()) {
        stateful.add(subtopology.id());
      }
    }
    List<Candidate> candidates =
        group.members().stream()
            .map(
                member ->
                    new Candidate(
                        member.id,
                        member.metadata.processId(),
                        member.target,
                        member.offsets.byTask()))
            .toList();
    Map<String, Tasks> targets =
        StickyAssignment.compute(
            tasks,
            task -> stateful.contains(task.subtopology()),
            now.settings().standbys(),
            candidates);
    group.pace.assigned(tools.effects().sessionTimeMs(), group.size() + tasks.size(), now.timing());
    for (Member member : group.members()) {
      Tasks target = targets.getOrDefault(member.id, Tasks.NONE);
      if (!target.equals(member.target)) {
        tools.write(new MemberTargeted(group.id, member.id, target));
      }
    }
    tools.write(new TargetEpoch(group.id, group.epoch.epoch(), tools.effects().wallMs()));
  }
}
