package dev.freshet.server.group.record;

import java.util.Map;

/**
 * A change to a streams group. Each replaces the one before it with the same key. After compaction
 * they come in any order.
 */
public sealed interface StreamsGroupRecord extends GroupRecord {
  String groupId();

  /** What a record is about, with the type of its key. */
  enum Kind {
    GROUP_EPOCH(17),
    MEMBER(19),
    TARGET_EPOCH(20),
    MEMBER_TARGET(21),
    MEMBER_HOLDINGS(22),
    TOPOLOGY(23);

    final int type;

    Kind(int type) {
      this.type = type;
    }

    boolean isOfMember() {
      return this == MEMBER || this == MEMBER_TARGET || this == MEMBER_HOLDINGS;
    }
  }

  /**
   * The group's epoch, which rises whenever it needs a new assignment, and what that rests on.
   *
   * @param topicsHash stands for the topology's topics and their partition counts
   * @param readyTopologyEpoch the topology's epoch if its topics are all in order, and otherwise -1
   * @param configs those that bear on the assignment
   */
  record GroupEpoch(
      String groupId,
      int epoch,
      long topicsHash,
      int readyTopologyEpoch,
      Map<String, String> configs)
      implements StreamsGroupRecord {}

  /** The group epoch for which the members' targets were computed, and when. */
  record TargetEpoch(String groupId, int epoch, long timestampMs) implements StreamsGroupRecord {}

  /** The topology that the group's first member brought. */
  record TopologyStored(String groupId, Topology topology) implements StreamsGroupRecord {}

  /** Who a member is. */
  record MemberDescribed(String groupId, String memberId, StreamsMember metadata)
      implements StreamsGroupRecord {}

  /** The tasks that a member is to end up with. */
  record MemberTargeted(String groupId, String memberId, Tasks target)
      implements StreamsGroupRecord {}

  /** The tasks that a member has now. */
  record MemberHolds(String groupId, String memberId, TaskHoldings holdings)
      implements StreamsGroupRecord {}

  /**
   * Deletes one of the others. That of {@code MEMBER} is the last of a member's, and that of {@code
   * GROUP_EPOCH} the last of a group's.
   *
   * @param memberId empty unless the kind is a member's
   */
  record Tombstone(Kind kind, String groupId, String memberId) implements StreamsGroupRecord {}
}
