package dev.freshet.server.group.share;

import dev.freshet.server.group.record.GroupRecordCodec;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.record.ShareGroupRecord.Profile;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A ShareGroupHeartbeat. What is null is as it was in the one before.
 *
 * @param epoch the member's, or 0 to join and -1 to leave
 */
public record ShareHeartbeat(
    String groupId,
    String memberId,
    int epoch,
    @Nullable String rackId,
    String clientId,
    String clientHost,
    @Nullable Set<String> topicNames) {
  static final int JOINING = 0;
  static final int LEAVING = -1;

  /** The answer. Its assignment is null if the member knows it. */
  public record Result(
      Errors error,
      @Nullable String message,
      int epoch,
      int intervalMs,
      @Nullable Set<PartitionId> assignment) {

    public static Result failed(Errors error, @Nullable String message) {
      return new Result(error, message, 0, 0, null);
    }
  }

  /** Says what is wrong with it, whatever the state of the group; null if nothing is. */
  public @Nullable String flaw() {
    if (groupId.isBlank() || memberId.isBlank() || (rackId != null && rackId.isBlank())) {
      return "The group id, member id and rack id must not be empty.";
    }
    if (epoch < LEAVING) {
      return "The member epoch is " + epoch + ", and must be at least -1.";
    }
    Set<String> names = topicNames == null ? Set.of() : topicNames;
    if (epoch == JOINING && names.isEmpty()) {
      return "A member that joins must name its topics.";
    }
    return Stream.concat(
                Stream.of(groupId, memberId, clientId, rackId == null ? "" : rackId),
                names.stream())
            .allMatch(GroupRecordCodec::canStore)
        ? null
        : "An id or a topic name is longer than " + Short.MAX_VALUE + " bytes.";
  }

  Profile appliedTo(Profile old) {
    return new Profile(
        rackId != null ? rackId : old.rackId(),
        clientId,
        clientHost,
        topicNames != null ? topicNames : old.topicNames());
  }
}
