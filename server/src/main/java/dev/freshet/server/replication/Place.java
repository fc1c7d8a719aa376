package dev.freshet.server.replication;

import dev.freshet.server.partition.Partition;
import dev.freshet.storage.log.LogId;
import org.apache.kafka.common.Uuid;

/** A partition as a follower's Fetch names it. */
record Place(Uuid topicId, int partition) {
  static Place of(Partition partition) {
    LogId id = partition.log().id();
    return new Place(Uuid.fromString(id.topicId()), id.partition());
  }
}
