package dev.freshet.server.replication;

import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.types.RawTaggedField;

/**
 * A tagged field of Freshet's own in the partitions of a follower's Fetch. The request says how far
 * the follower has compacted; the answer, how far every replica has.
 */
public final class CleanedOffsetField {
  /** Far above any that Kafka uses. */
  private static final int TAG = 10_000;

  private CleanedOffsetField() {}

  public static void write(Message partition, long offset) {
    if (offset > 0) {
      partition
          .unknownTaggedFields()
          .add(new RawTaggedField(TAG, ByteBuffer.allocate(Long.BYTES).putLong(offset).array()));
    }
  }

  public static long read(Message partition) {
    for (RawTaggedField field : partition.unknownTaggedFields()) {
      if (field.tag() == TAG && field.size() == Long.BYTES) {
        return ByteBuffer.wrap(field.data()).getLong();
      }
    }
    return 0;
  }
}
