package dev.freshet.server.group.consumer;

import dev.freshet.server.group.record.GroupRecordCodec;
import dev.freshet.server.group.record.Holdings;
import dev.freshet.server.group.record.MemberMetadata;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.security.acl.Access;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A ConsumerGroupHeartbeat. What is null, or -1 for the timeout, is as it was in the one before.
 *
 * @param memberId empty if the coordinator is to make one up
 * @param epoch the member's, or 0 to join, -1 to leave, -2 to leave until its next instance joins
 * @param owned the partitions that the member is using
 * @param access limits what its regular expression matches
 */
public record Heartbeat(
    String groupId,
    String memberId,
    int epoch,
    @Nullable String instanceId,
    @Nullable String rackId,
    String clientId,
    String clientHost,
    int rebalanceTimeoutMs,
    @Nullable Set<String> topicNames,
    @Nullable String regex,
    @Nullable String assignor,
    @Nullable Set<PartitionId> owned,
    Access access) {
  static final int LEAVING = -1;

  /** Says what is wrong with it, whatever the state of the group; null if nothing is. */
  public @Nullable String flaw() {
    if (groupId.isBlank()) {
      return "The group id is empty.";
    }
    if ((instanceId != null && instanceId.isBlank()) || (rackId != null && rackId.isBlank())) {
      return "An instance id or rack id may be null, but not empty.";
    }
    if (!canStore()) {
      return "An id or a topic name is longer than " + Short.MAX_VALUE + " bytes.";
    }
    if (epoch == Holdings.JOINING) {
      return flawOfJoin();
    }
    if (epoch < Holdings.AWAY) {
      return "The member epoch is " + epoch + ", and must be at least -2.";
    }
    if (epoch == Holdings.AWAY && instanceId == null) {
      return "Only a member with an instance id can leave with epoch -2.";
    }
    return memberId.isBlank() ? "The member id is empty." : null;
  }

  /** Clients send every field when they may have missed an answer. */
  boolean isFull() {
    return rebalanceTimeoutMs != -1 && (topicNames != null || regex != null) && owned != null;
  }

  /** Whether it says no more than that its member is alive. */
  boolean isBare() {
    return epoch > 0
        && rackId == null
        && rebalanceTimeoutMs == -1
        && topicNames == null
        && regex == null
        && assignor == null
        && owned == null;
  }

  MemberMetadata appliedTo(MemberMetadata old) {
    return new MemberMetadata(
        instanceId != null ? instanceId : old.instanceId(),
        rackId != null ? rackId : old.rackId(),
        clientId,
        clientHost,
        topicNames != null ? topicNames : old.topicNames(),
        regex != null ? regex : old.regex(),
        rebalanceTimeoutMs != -1 ? rebalanceTimeoutMs : old.rebalanceTimeoutMs(),
        assignor != null ? assignor : old.assignor(),
        null);
  }

  private @Nullable String flawOfJoin() {
    if (rebalanceTimeoutMs == -1) {
      return "A member that joins must give its rebalance timeout.";
    }
    if (owned == null || !owned.isEmpty()) {
      return "A member that joins must report an empty list of partitions.";
    }
    return topicNames == null && regex == null
        ? "A member that joins must give topic names or a regular expression."
        : null;
  }

  private boolean canStore() {
    return GroupRecordCodec.canStore(groupId)
        && GroupRecordCodec.canStore(memberId)
        && GroupRecordCodec.canStore(clientId)
        && (instanceId == null || GroupRecordCodec.canStore(instanceId))
        && (rackId == null || GroupRecordCodec.canStore(rackId))
        && (topicNames == null || topicNames.stream().allMatch(GroupRecordCodec::canStore));
  }
}
