package dev.freshet.server.group.record;

import dev.freshet.server.group.record.Holdings.Progress;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The tasks that a member of a streams group may be running. Its epochs are those of {@link
 * Holdings}.
 *
 * @param previousEpoch the epoch that it still has if the answer with the current one was lost
 * @param revoking those that it was told to give up, and has not yet reported gone
 * @param activeSince the member epoch at which it got each active task, assigned or revoking
 */
public record TaskHoldings(
    int epoch,
    int previousEpoch,
    Progress progress,
    Tasks assigned,
    Tasks revoking,
    Map<TaskId, Integer> activeSince) {
  public static final TaskHoldings NONE =
      new TaskHoldings(Holdings.JOINING, -1, Progress.STABLE, Tasks.NONE, Tasks.NONE, Map.of());

  /** Whether it has a task in either role. */
  public boolean contains(TaskId task) {
    return assigned.contains(task) || revoking.contains(task);
  }

  public Set<TaskId> all() {
    return Stream.concat(assigned.stream(), revoking.stream()).collect(Collectors.toSet());
  }
}
