package dev.freshet.server.api.groups;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.classic.GroupDescription;
import dev.freshet.server.group.record.StoredMember;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.ResourceType;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.protocol.Errors;

/**
 * DescribeGroups. Version 3 adds authorized operations, 4 instance ids, and from 6 a group that
 * does not exist is an error rather than just dead.
 */
final class DescribeGroupsHandler implements Handler<DescribeGroupsRequestData> {

  private final GroupCoordinator groups;

  DescribeGroupsHandler(GroupCoordinator groups) {
    this.groups = groups;
  }

  Api<DescribeGroupsRequestData> api() {
    return new Api<>(
        "DescribeGroups",
        15,
        0,
        6,
        5,
        () -> new DescribeGroupsRequestData(),
        this,
        () -> DescribeGroupsGuard.create());
  }

  @Override
  public CompletableFuture<DescribeGroupsResponseData> handle(
      Call call, DescribeGroupsRequestData request) {
    short version = call.version();
    List<CompletableFuture<DescribedGroup>> answers = new ArrayList<>();
    for (String groupId : new LinkedHashSet<>(request.groups())) {
      answers.add(
          groups.describe(groupId).thenApply(found -> answer(version, request, groupId, found)));
    }
    call.tookEffect();
    return Futures.allOf(answers).thenApply(new DescribeGroupsResponseData()::setGroups);
  }

  private static DescribedGroup answer(
      short version, DescribeGroupsRequestData request, String groupId, GroupDescription found) {
    var group =
        new DescribedGroup()
            .setGroupId(groupId)
            .setGroupState(found.state())
            .setProtocolType(found.protocolType())
            .setProtocolData(found.protocolName())
            .setMembers(found.members().stream().map(DescribeGroupsHandler::member).toList());
    if (version >= 6 || found.error() != Errors.GROUP_ID_NOT_FOUND) {
      group.setErrorCode(found.error().code()).setErrorMessage(found.message());
    }
    if (request.includeAuthorizedOperations() && group.errorCode() == 0) {
      group.setAuthorizedOperations(Access.ALL.operationsOn(ResourceType.GROUP, groupId));
    }
    return group;
  }

  private static DescribedGroupMember member(StoredMember member) {
    return new DescribedGroupMember()
        .setMemberId(member.id())
        .setGroupInstanceId(member.instanceId())
        .setClientId(member.clientId())
        .setClientHost(member.clientHost())
        .setMemberMetadata(member.metadata())
        .setMemberAssignment(member.assignment());
  }
}
