package dev.freshet.server.api.groups;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.classic.SyncRequest;
import dev.freshet.server.group.classic.SyncResult;
import dev.freshet.server.group.registry.MemberClaim;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * SyncGroup. Version 3 adds static members, and from 5 both sides name the protocol and its type.
 */
final class SyncGroupHandler implements Handler<SyncGroupRequestData> {
  private final GroupCoordinator groups;

  SyncGroupHandler(GroupCoordinator groups) {
    this.groups = groups;
  }

  Api<SyncGroupRequestData> api() {
    return new Api<>(
        "SyncGroup",
        14,
        0,
        5,
        4,
        () -> new SyncGroupRequestData(),
        this,
        () -> MemberGuards.sync());
  }

  @Override
  public CompletableFuture<SyncGroupResponseData> handle(Call call, SyncGroupRequestData request) {
    if (call.version() >= 5 && (request.protocolType() == null || request.protocolName() == null)) {
      return completedFuture(answer(SyncResult.failed(Errors.INCONSISTENT_GROUP_PROTOCOL)));
    }
    Map<String, byte[]> assignments = new HashMap<>();
    for (var assignment : request.assignments()) {
      assignments.put(assignment.memberId(), assignment.assignment());
    }
    CompletableFuture<SyncResult> result =
        groups.sync(
            new SyncRequest(
                request.groupId(),
                new MemberClaim(
                    request.memberId(), request.groupInstanceId(), request.generationId()),
                request.protocolType(),
                request.protocolName(),
                assignments));
    call.tookEffect();
    return result.thenApply(SyncGroupHandler::answer);
  }

  private static SyncGroupResponseData answer(SyncResult result) {
    return new SyncGroupResponseData()
        .setErrorCode(result.error().code())
        .setProtocolType(result.protocolType())
        .setProtocolName(result.protocolName())
        .setAssignment(result.assignment());
  }
}
