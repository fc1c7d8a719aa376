package dev.freshet.server.api.groups;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.classic.JoinRequest;
import dev.freshet.server.group.classic.JoinResult;
import dev.freshet.server.group.classic.MemberProfile;
import dev.freshet.server.group.record.StoredMember;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;

/**
 * JoinGroup. Version 1 adds the rebalance timeout, 4 hands a new member its id before it joins, 5
 * adds static members, 7 the protocol type to the answer, 8 a reason, and 9 lets a leader be told
 * to skip the assignment.
 */
final class JoinGroupHandler implements Handler<JoinGroupRequestData> {
  private final GroupCoordinator groups;

  JoinGroupHandler(GroupCoordinator groups) {
    this.groups = groups;
  }

  Api<JoinGroupRequestData> api() {
    return new Api<>(
        "JoinGroup",
        11,
        0,
        9,
        6,
        () -> new JoinGroupRequestData(),
        this,
        () -> MemberGuards.join());
  }

  @Override
  public CompletableFuture<JoinGroupResponseData> handle(Call call, JoinGroupRequestData request) {
    short version = call.version();
    Map<String, byte[]> protocols = new LinkedHashMap<>();
    for (var protocol : request.protocols()) {
      protocols.putIfAbsent(protocol.name(), protocol.metadata());
    }
    var profile =
        new MemberProfile(
            request.groupInstanceId(),
            call.clientId(),
            ClientHost.of(call),
            request.sessionTimeoutMs(),
            version == 0 ? request.sessionTimeoutMs() : request.rebalanceTimeoutMs(),
            protocols);
    CompletableFuture<JoinResult> result =
        groups.join(
            new JoinRequest(
                request.groupId(),
                request.memberId(),
                request.protocolType(),
                profile,
                /* takesIdFirst= */ version >= 4,
                /* canSkipAssignment= */ version >= 9));
    call.tookEffect();
    return result.thenApply(joined -> answer(version, joined));
  }

  private static JoinGroupResponseData answer(short version, JoinResult result) {
    var response =
        new JoinGroupResponseData()
            .setErrorCode(result.error().code())
            .setMemberId(result.memberId())
            .setGenerationId(result.generation())
            .setProtocolType(result.protocolType())
            .setLeader(result.leaderId())
            .setSkipAssignment(result.skipAssignment());
    if (result.protocolName() != null || version >= 7) {
      response.setProtocolName(result.protocolName());
    }
    for (StoredMember member : result.members()) {
      response
          .members()
          .add(
              new JoinGroupResponseMember()
                  .setMemberId(member.id())
                  .setGroupInstanceId(member.instanceId())
                  .setMetadata(member.metadata()));
    }
    return response;
  }
}
