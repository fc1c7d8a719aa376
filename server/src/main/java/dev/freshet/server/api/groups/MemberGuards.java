package dev.freshet.server.api.groups;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.Operation.READ;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import java.util.List;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** What members send needs Read on their group. */
public final class MemberGuards {
  private MemberGuards() {}

  static Guard<JoinGroupRequestData, JoinGroupResponseData> join() {
    return Guard.needing(
        (caller, request) -> caller.checkGroup(READ, request.groupId()),
        (request, version, error) ->
            new JoinGroupResponseData()
                .setErrorCode(error.code())
                .setProtocolName(version >= 7 ? null : ""));
  }

  static Guard<SyncGroupRequestData, SyncGroupResponseData> sync() {
    return Guard.needing(
        (caller, request) -> caller.checkGroup(READ, request.groupId()),
        (request, version, error) -> new SyncGroupResponseData().setErrorCode(error.code()));
  }

  static Guard<HeartbeatRequestData, HeartbeatResponseData> heartbeat() {
    return Guard.needing(
        (caller, request) -> caller.checkGroup(READ, request.groupId()),
        (request, version, error) -> new HeartbeatResponseData().setErrorCode(error.code()));
  }

  static Guard<LeaveGroupRequestData, LeaveGroupResponseData> leave() {
    return Guard.needing(
        (caller, request) -> caller.checkGroup(READ, request.groupId()),
        (request, version, error) -> new LeaveGroupResponseData().setErrorCode(error.code()));
  }

  /**
   * It also needs Describe on each topic that it names. The coordinator keeps a regular expression
   * from matching any other.
   */
  static Guard<ConsumerGroupHeartbeatRequestData, ConsumerGroupHeartbeatResponseData>
      consumerHeartbeat() {
    return Guard.needing(
        (caller, request) ->
            checkSubscription(caller, request.groupId(), request.subscribedTopicNames()),
        (request, version, error) ->
            new ConsumerGroupHeartbeatResponseData().setErrorCode(error.code()));
  }

  /** Read on the group, and Describe on each of the topics, if there are any. */
  public static Errors checkSubscription(
      Caller caller, String groupId, @Nullable List<String> topics) {
    Errors error = caller.checkGroup(READ, groupId);
    for (int i = 0; error == Errors.NONE && topics != null && i < topics.size(); i++) {
      error = caller.checkTopic(DESCRIBE, topics.get(i));
    }
    return error;
  }
}
