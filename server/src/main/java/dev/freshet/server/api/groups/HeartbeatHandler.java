package dev.freshet.server.api.groups;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.registry.MemberClaim;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Heartbeat. Version 3 adds static members. */
final class HeartbeatHandler implements Handler<HeartbeatRequestData> {
  private final GroupCoordinator groups;

  HeartbeatHandler(GroupCoordinator groups) {
    this.groups = groups;
  }

  Api<HeartbeatRequestData> api() {
    return new Api<>(
        "Heartbeat",
        12,
        0,
        4,
        4,
        () -> new HeartbeatRequestData(),
        this,
        () -> MemberGuards.heartbeat());
  }

  @Override
  public CompletableFuture<HeartbeatResponseData> handle(Call call, HeartbeatRequestData request) {
    var claim =
        new MemberClaim(request.memberId(), request.groupInstanceId(), request.generationId());
    CompletableFuture<Errors> result = groups.heartbeat(request.groupId(), claim);
    call.tookEffect();
    return result.thenApply(error -> new HeartbeatResponseData().setErrorCode(error.code()));
  }
}
