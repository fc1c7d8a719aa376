package dev.freshet.server.group.record;

import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A change to a share group. Each replaces the one before it with the same key, and one whose value
 * is null is a tombstone. After compaction they come in any order.
 */
public sealed interface ShareGroupRecord extends GroupRecord {
  String groupId();

  @Nullable Object value();

  /**
   * The group's epoch, which rises whenever it needs a new assignment or makes states anew. Its
   * tombstone is the group's, and is written last.
   */
  record ShareEpoch(String groupId, @Nullable Integer value, long topicsHash)
      implements ShareGroupRecord {}

  /** The group epoch for which the members' targets were computed, and when. */
  record ShareTargetEpoch(String groupId, @Nullable Integer value, long timestampMs)
      implements ShareGroupRecord {}

  /** Who a member is. Its tombstone is the last of a member's three. */
  record SharerDescribed(String groupId, String memberId, @Nullable Profile value)
      implements ShareGroupRecord {}

  /** The partitions that a member gets with its next heartbeat. */
  record SharerTargeted(String groupId, String memberId, @Nullable Set<PartitionId> value)
      implements ShareGroupRecord {}

  /** The partitions that a member has been told of. */
  record SharerAssigned(String groupId, String memberId, @Nullable Assigned value)
      implements ShareGroupRecord {}

  /** Where the share coordinator has, or may have, state for the group. */
  record ShareTopics(String groupId, @Nullable Map<Uuid, TopicStates> value)
      implements ShareGroupRecord {}

  /** What a member says of itself. */
  record Profile(
      @Nullable String rackId, String clientId, String clientHost, Set<String> topicNames) {}

  /** A member's partitions, with its epoch and the one that it knew before. */
  record Assigned(int epoch, int previousEpoch, Set<PartitionId> partitions) {}

  /**
   * A group's states in one topic.
   *
   * @param initializing the partitions whose state has been asked for
   * @param initialized those whose state exists, and which can so be assigned
   * @param deleting whether their removal has begun, which leaves none of the two kinds
   */
  record TopicStates(
      String name, Set<Integer> initializing, Set<Integer> initialized, boolean deleting) {}
}
