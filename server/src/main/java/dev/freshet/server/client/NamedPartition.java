package dev.freshet.server.client;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/** A partition as clients know it: by its topic's name. */
public record NamedPartition(String topic, int index) implements Comparable<NamedPartition> {
  /** Groups partitions as requests and assignments list them. */
  public static Map<String, List<Integer>> byTopic(Collection<NamedPartition> partitions) {
    Map<String, List<Integer>> indexes = new TreeMap<>();
    for (NamedPartition partition : new TreeSet<>(partitions)) {
      indexes.computeIfAbsent(partition.topic, topic -> new ArrayList<>()).add(partition.index);
    }
    return indexes;
  }

  @Override
  public int compareTo(NamedPartition other) {
    int byName = topic.compareTo(other.topic);
    return byName != 0 ? byName : Integer.compare(index, other.index);
  }

  @Override
  public String toString() {
    return topic + "-" + index;
  }
}
