package dev.freshet.server.api.records;

import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A partition as a Fetch names it: from version 13 by topic id, with an empty name, else by name.
 */
record FetchKey(String topic, Uuid topicId, int partition) implements Comparable<FetchKey> {
  boolean isOfTopic(String otherTopic, Uuid otherId) {
    return topic.equals(otherTopic) && topicId.equals(otherId);
  }

  /** Keeps a hash map quick even if a client picks keys that share a hash. */
  @Override
  public int compareTo(FetchKey other) {
    int byTopic =
        topic.equals(other.topic) ? topicId.compareTo(other.topicId) : topic.compareTo(other.topic);
    return byTopic != 0 ? byTopic : Integer.compare(partition, other.partition);
  }

  // Written out because the generated methods take milliseconds to link on first use.

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FetchKey key
        && partition == key.partition
        && isOfTopic(key.topic, key.topicId);
  }

  @Override
  public int hashCode() {
    return (topic.hashCode() ^ topicId.hashCode()) * 31 + partition;
  }
}
