package dev.freshet.server.group.offsets;

/** A partition, named as committed offsets name it. */
public record PartitionName(String topic, int index) implements Comparable<PartitionName> {
  @Override
  public int compareTo(PartitionName other) {
    int byTopic = topic.compareTo(other.topic);
    return byTopic != 0 ? byTopic : Integer.compare(index, other.index);
  }
}
