package dev.freshet.server.group.record;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A change to a consumer group. Each replaces the one before it with the same key, and a member's
 * with a null value is a tombstone. After compaction they come in any order.
 */
public sealed interface ConsumerGroupRecord extends GroupRecord {
  String groupId();

  default boolean isTombstone() {
    return this instanceof GroupEpochDeleted
        || this instanceof TargetEpochDeleted
        || (this instanceof MemberDescribed described && described.metadata() == null)
        || (this instanceof MemberTargeted targeted && targeted.target() == null)
        || (this instanceof MemberHolds holds && holds.holdings() == null);
  }

  /**
   * The group's epoch, which rises whenever it needs a new assignment.
   *
   * @param topicsHash stands for the topics and partition counts that were last assigned
   */
  record GroupEpoch(String groupId, int epoch, long topicsHash) implements ConsumerGroupRecord {}

  /** The tombstone of the group's epoch, and with it of the group. It is written last. */
  record GroupEpochDeleted(String groupId) implements ConsumerGroupRecord {}

  /** The group epoch for which the members' targets were computed, and when. */
  record TargetEpoch(String groupId, int epoch, long timestampMs) implements ConsumerGroupRecord {}

  /** The tombstone of the target epoch. */
  record TargetEpochDeleted(String groupId) implements ConsumerGroupRecord {}

  /** Who a member is. Its tombstone is the last of a member's three. */
  record MemberDescribed(String groupId, String memberId, @Nullable MemberMetadata metadata)
      implements ConsumerGroupRecord {}

  /** The partitions that a member is to end up with. */
  record MemberTargeted(String groupId, String memberId, @Nullable Set<PartitionId> target)
      implements ConsumerGroupRecord {}

  /** The partitions that a member has now. */
  record MemberHolds(String groupId, String memberId, @Nullable Holdings holdings)
      implements ConsumerGroupRecord {}
}
