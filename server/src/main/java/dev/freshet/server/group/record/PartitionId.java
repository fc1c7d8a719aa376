package dev.freshet.server.group.record;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;

/** A partition as consumer groups name it, which a later topic of the same name does not share. */
public record PartitionId(Uuid topicId, int index) implements Comparable<PartitionId> {
  /** Also keeps hash tables quick when a client reports partitions whose hash codes collide. */
  @Override
  public int compareTo(PartitionId other) {
    int byTopic = topicId.compareTo(other.topicId);
    return byTopic != 0 ? byTopic : Integer.compare(index, other.index);
  }

  /** The indexes of some partitions by topic, both in order, as messages and records list them. */
  public static Map<Uuid, List<Integer>> byTopic(Collection<PartitionId> partitions) {
    Map<Uuid, List<Integer>> topics = new TreeMap<>();
    for (PartitionId partition : partitions) {
      topics.computeIfAbsent(partition.topicId, id -> new ArrayList<>()).add(partition.index);
    }
    topics.values().forEach(Collections::sort);
    return topics;
  }
}
