package dev.freshet.server.partition;

/**
 * A partition as transactions name it, on whichever broker it is. Its order keeps hash tables quick
 * when a request has chosen names that collide.
 */
public record PartitionRef(String topic, int index) implements Comparable<PartitionRef> {
  @Override
  public int compareTo(PartitionRef other) {
    int byTopic = topic.compareTo(other.topic);
    return byTopic != 0 ? byTopic : Integer.compare(index, other.index);
  }
}
