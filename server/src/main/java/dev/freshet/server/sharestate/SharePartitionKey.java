package dev.freshet.server.sharestate;

import java.nio.BufferUnderflowException;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** A partition as one share group consumes it. */
public record SharePartitionKey(String groupId, Uuid topicId, int partition)
    implements Comparable<SharePartitionKey> {
  /** The text that FindCoordinator takes, and whose hash places the state. */
  public String coordinatorKey() {
    return groupId + ":" + topicId + ":" + partition;
  }

  /** Reads a {@link #coordinatorKey}, and returns null if the text is none. */
  public static @Nullable SharePartitionKey parse(String text) {
    int last = text.lastIndexOf(':');
    int middle = text.lastIndexOf(':', last - 1);
    if (middle < 0 || text.substring(0, middle).isBlank()) {
      return null;
    }
    try {
      return new SharePartitionKey(
          text.substring(0, middle),
          Uuid.fromString(text.substring(middle + 1, last)),
          Integer.parseInt(text.substring(last + 1)));
    } catch (IllegalArgumentException | BufferUnderflowException e) {
      return null;
    }
  }

  /** Keeps hash tables quick when clients choose group ids whose hash codes collide. */
  @Override
  public int compareTo(SharePartitionKey other) {
    int order = groupId.compareTo(other.groupId);
    order = order != 0 ? order : topicId.compareTo(other.topicId);
    return order != 0 ? order : Integer.compare(partition, other.partition);
  }
}
