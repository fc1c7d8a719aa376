package dev.freshet.server.group.classic;

import dev.freshet.server.group.record.StoredMember;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The generation that a member has joined.
 *
 * @param members empty for all but the leader
 */
public record JoinResult(
    Errors error,
    String memberId,
    int generation,
    @Nullable String protocolType,
    @Nullable String protocolName,
    String leaderId,
    boolean skipAssignment,
    List<StoredMember> members) {

  public static JoinResult failed(Errors error, String memberId) {
    return new JoinResult(error, memberId, -1, null, null, "", false, List.of());
  }

  JoinResult asFollowerOf(String otherLeaderId) {
    return new JoinResult(
        error, memberId, generation, protocolType, protocolName, otherLeaderId, false, List.of());
  }
}
