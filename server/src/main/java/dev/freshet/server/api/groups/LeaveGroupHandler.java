package dev.freshet.server.api.groups;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.classic.LeaveResult;
import dev.freshet.server.group.registry.MemberClaim;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupResponseData.MemberResponse;
import org.apache.kafka.common.protocol.Errors;

/**
 * LeaveGroup. Version 3 removes many members at once, by member id or instance id, each with an
 * error of its own; 5 adds a reason.
 */
final class LeaveGroupHandler implements Handler<LeaveGroupRequestData> {
  private final GroupCoordinator groups;

  LeaveGroupHandler(GroupCoordinator groups) {
    this.groups = groups;
  }

  Api<LeaveGroupRequestData> api() {
    return new Api<>(
        "LeaveGroup",
        13,
        0,
        5,
        4,
        () -> new LeaveGroupRequestData(),
        this,
        () -> MemberGuards.leave());
  }

  @Override
  public CompletableFuture<LeaveGroupResponseData> handle(
      Call call, LeaveGroupRequestData request) {
    boolean batched = call.version() >= 3;
    List<MemberClaim> leavers =
        batched
            ? request.members().stream()
                .map(member -> new MemberClaim(member.memberId(), member.groupInstanceId(), -1))
                .toList()
            : List.of(new MemberClaim(request.memberId(), null, -1));
    CompletableFuture<LeaveResult> result = groups.leave(request.groupId(), leavers);
    call.tookEffect();
    return result.thenApply(left -> batched ? answerEach(leavers, left) : answerOne(left));
  }

  private static LeaveGroupResponseData answerOne(LeaveResult result) {
    Errors error = result.error() == Errors.NONE ? result.memberErrors().get(0) : result.error();
    return new LeaveGroupResponseData().setErrorCode(error.code());
  }

  private static LeaveGroupResponseData answerEach(List<MemberClaim> leavers, LeaveResult result) {
    List<MemberResponse> members = new ArrayList<>();
    for (int i = 0; i < result.memberErrors().size(); i++) {
      members.add(
          new MemberResponse()
              .setMemberId(leavers.get(i).memberId())
              .setGroupInstanceId(leavers.get(i).instanceId())
              .setErrorCode(result.memberErrors().get(i).code()));
    }
    return new LeaveGroupResponseData().setErrorCode(result.error().code()).setMembers(members);
  }
}
