package dev.freshet.server.group.streams;

import dev.freshet.server.group.record.Holdings;
import dev.freshet.server.group.record.Holdings.Progress;
import dev.freshet.server.group.record.TaskHoldings;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Tasks;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Works out a member's next step toward its target. A task is held until its member reports it gone
 * or is removed. It is made active only while nobody else runs it, and is given in either role only
 * while no other thread of the process has it, since they would share its folder.
 *
 * <p>A task that only changes its role stays with the member throughout, which so keeps its stores
 * open.
 */
final class TaskReconciliation {
  private TaskReconciliation() {}

  /**
   * Returns the member's next holdings, or null if it stays as it is.
   *
   * @param knownEpoch the epoch that the member believes it has
   * @param owned what it says that it is running; null if it does not say
   */
  static @Nullable TaskHoldings step(
      StreamsGroup group, Member member, int knownEpoch, @Nullable Tasks owned) {
    TaskHoldings now = member.holdings;
    if ((now.progress() == Progress.STABLE && now.epoch() == group.targetEpoch)
        || mayRun(now.revoking(), now.assigned(), owned)) {
      return null;
    }
    Tasks target = member.target;
    var kept = new Tasks(new HashSet<>(), new HashSet<>());
    var surplus = new Tasks(new HashSet<>(), new HashSet<>());
    for (TaskId task : now.assigned().active()) {
      (target.active().contains(task) ? kept : surplus).active().add(task);
      if (target.standby().contains(task)) {
        kept.standby().add(task);
      }
    }
    for (TaskId task : now.assigned().standby()) {
      (target.contains(task) ? kept : surplus).standby().add(task);
    }
    Map<TaskId, Integer> since = new HashMap<>(now.activeSince());
    since.keySet().retainAll(now.assigned().active());
    if (mayRun(surplus, kept, owned)) {
      return new TaskHoldings(
          now.epoch(), now.previousEpoch(), Progress.REVOKING, kept, surplus, since);
    }
    since.keySet().retainAll(kept.active());
    for (TaskId task : target.active()) {
      if (isFree(group, member, task, true) && kept.active().add(task)) {
        kept.standby().remove(task);
        since.put(task, group.targetEpoch);
      }
    }
    target.standby().stream()
        .filter(task -> isFree(group, member, task, false))
        .forEach(kept.standby()::add);
    var next =
        new TaskHoldings(
            group.targetEpoch,
            now.epoch() == group.targetEpoch ? now.previousEpoch() : knownEpoch,
            kept.equals(target) ? Progress.STABLE : Progress.WAITING,
            kept,
            Tasks.NONE,
            since);
    return next.equals(now) ? null : next;
  }

  /** The holdings of a static member's place while no instance is using them. */
  static TaskHoldings vacated(TaskHoldings holdings, int epoch) {
    Map<TaskId, Integer> since = new HashMap<>();
    holdings.assigned().active().forEach(task -> since.put(task, Holdings.JOINING));
    return new TaskHoldings(
        epoch, Holdings.JOINING, Progress.STABLE, holdings.assigned(), Tasks.NONE, since);
  }

  /**
   * A member that missed a task's promotion still runs it as a standby, so the role proves little.
   */
  private static boolean mayRun(Tasks leaving, Tasks staying, @Nullable Tasks owned) {
    return leaving.stream()
        .anyMatch(
            task ->
                owned == null
                    || owned.active().contains(task)
                    || (owned.standby().contains(task) && !staying.contains(task)));
  }

  private static boolean isFree(StreamsGroup group, Member member, TaskId task, boolean asActive) {
    for (Member other : group.holdersOf(task)) {
      if (!other.equals(member)
          && (other.metadata.processId().equals(member.metadata.processId())
              || (asActive && other.holdings.activeSince().containsKey(task)))) {
        return false;
      }
    }
    return true;
  }
}
