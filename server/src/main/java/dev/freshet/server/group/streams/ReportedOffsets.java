package dev.freshet.server.group.streams;

import dev.freshet.server.coordinator.Demand;
import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.group.record.TaskId;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The offsets that a member last reported for its tasks. No record holds them, so they are counted
 * toward the coordinator's memory here. Owned by the member's group.
 */
final class ReportedOffsets {
  private static final int HEAP_BYTES_PER_TASK = 150;

  private Map<TaskId, Long> byTask = Map.of();
  private long heapBytes;

  Map<TaskId, Long> byTask() {
    return byTask;
  }

  /**
   * Keeps those of tasks that exist. They are only hints, so they are the first to go without when
   * memory is short.
   *
   * @param reported null if nothing has changed
   */
  void update(@Nullable Map<TaskId, Long> reported, Layout layout, Effects<?> effects) {
    if (reported == null) {
      return;
    }
    Map<TaskId, Long> kept = new HashMap<>();
    long keptBytes = 0;
    for (Map.Entry<TaskId, Long> entry : reported.entrySet()) {
      if (layout.has(entry.getKey())) {
        kept.put(entry.getKey(), entry.getValue());
        keptBytes += HEAP_BYTES_PER_TASK + 2L * entry.getKey().subtopology().length();
      }
    }
    if (keptBytes <= heapBytes || effects.admits(Demand.NEW_ID)) {
      keep(kept, keptBytes, effects);
    } else {
      clear(effects);
    }
  }

  void clear(Effects<?> effects) {
    keep(Map.of(), 0, effects);
  }

  private void keep(Map<TaskId, Long> next, long nextBytes, Effects<?> effects) {
    effects.hold(nextBytes - heapBytes);
    byTask = next;
    heapBytes = nextBytes;
  }
}
