package dev.freshet.server.group.record;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A change to the durable state of a group. */
public sealed interface GroupRecord
    permits GroupRecord.OffsetCommitted,
        GroupRecord.OffsetDeleted,
        GroupRecord.ClassicGroupSettled,
        GroupRecord.ClassicGroupDeleted,
        ConsumerGroupRecord,
        ShareGroupRecord,
        StreamsGroupRecord {
  /** A partition's committed offset, which replaces the one before. */
  record OffsetCommitted(String groupId, String topic, int partition, CommittedOffset offset)
      implements GroupRecord {}

  /** The tombstone of a committed offset. */
  record OffsetDeleted(String groupId, String topic, int partition) implements GroupRecord {}

  /**
   * The whole of a classic group, written whenever it settles: stable, or else empty.
   *
   * @param leaderId null if the group is empty, or has come from the consumer protocol and has yet
   *     to rebalance
   * @param stateTimestampMs when it settled
   */
  record ClassicGroupSettled(
      String groupId,
      String protocolType,
      int generation,
      @Nullable String protocolName,
      @Nullable String leaderId,
      long stateTimestampMs,
      List<StoredMember> members)
      implements GroupRecord {}

  /** The tombstone of a classic group, or of one that only ever had offsets. */
  record ClassicGroupDeleted(String groupId) implements GroupRecord {}
}
