package dev.freshet.server.group.record;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** A task of a streams group: one partition of each topic that a subtopology reads. */
public record TaskId(String subtopology, int partition) implements Comparable<TaskId> {
  @Override
  public int compareTo(TaskId other) {
    int order = subtopology.compareTo(other.subtopology);
    return order != 0 ? order : Integer.compare(partition, other.partition);
  }

  /** The partitions of each subtopology, all in ascending order. */
  public static SortedMap<String, List<Integer>> bySubtopology(Collection<TaskId> tasks) {
    SortedMap<String, List<Integer>> grouped = new TreeMap<>();
    for (TaskId task : tasks) {
      grouped.computeIfAbsent(task.subtopology, id -> new ArrayList<>()).add(task.partition);
    }
    grouped.values().forEach(Collections::sort);
    return grouped;
  }

  @Override
  public String toString() {
    return subtopology + "_" + partition;
  }
}
