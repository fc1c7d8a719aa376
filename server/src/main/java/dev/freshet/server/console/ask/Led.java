package dev.freshet.server.console.ask;

import dev.freshet.server.partition.Partition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Finds the partitions about which a broker can speak. */
final class Led {
  /**
   * Of a key, of a value, and of all headers. A small batch can unpack to hundreds of times this.
   */
  static final int MAX_FIELD_BYTES = 4 * 1024 * 1024;

  private Led() {}

  static @Nullable Partition find(LocalBroker node, String topicId, int index) {
    Partition partition = node.partitions().get(Uuid.fromString(topicId), index);
    return partition != null && isReadable(partition) ? partition : null;
  }

  static Partition require(LocalBroker node, String topicId, int index) {
    Partition partition = find(node, topicId, index);
    if (partition == null) {
      throw unreadable(index);
    }
    return partition;
  }

  /** A new leader's end can still be lower than what its predecessor showed. */
  static boolean isReadable(Partition partition) {
    return partition.role() == Partition.Role.LEADER
        && partition.log().isOnline()
        && partition.knowsCommittedEnd();
  }

  static Unanswered unreadable(int index) {
    return new Unanswered("partition " + index + " is offline, or is changing its leader");
  }
}
