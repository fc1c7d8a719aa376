package dev.freshet.server.group.record;

import java.util.Set;
import java.util.stream.Stream;

/**
 * Some tasks, by role. An active task processes records; a standby only keeps a copy of its state.
 */
public record Tasks(Set<TaskId> active, Set<TaskId> standby) {
  public static final Tasks NONE = new Tasks(Set.of(), Set.of());

  public boolean isEmpty() {
    return active.isEmpty() && standby.isEmpty();
  }

  public boolean contains(TaskId task) {
    return active.contains(task) || standby.contains(task);
  }

  public Stream<TaskId> stream() {
    return Stream.concat(active.stream(), standby.stream());
  }
}
