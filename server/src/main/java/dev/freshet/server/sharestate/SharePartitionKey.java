package dev.freshet.server.sharestate;

import org.apache.kafka.common.Uuid;

/** A partition as one share group consumes it. */
public record SharePartitionKey(String groupId, Uuid topicId, int partition) {
  /** The text that FindCoordinator takes, and whose hash places the state. */
  public String coordinatorKey() {
    return groupId + ":" + topicId + ":" + partition;
  }
}
