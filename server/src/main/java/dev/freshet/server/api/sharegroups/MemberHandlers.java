package dev.freshet.server.api.sharegroups;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.groups.ClientHost;
import dev.freshet.server.group.ShareGroupCoordinator;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.share.ShareGroupDescription;
import dev.freshet.server.group.share.ShareHeartbeat;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.ResourceType;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.message.ShareGroupDescribeRequestData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData.Member;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** ShareGroupHeartbeat and ShareGroupDescribe, each of which has one version, 1. */
final class MemberHandlers {
  private final ShareGroupCoordinator groups;
  private final Supplier<MetadataImage> image;

  MemberHandlers(ShareGroupCoordinator groups, Supplier<MetadataImage> image) {
    this.groups = groups;
    this.image = image;
  }

  CompletableFuture<ShareGroupHeartbeatResponseData> heartbeat(
      Call call, ShareGroupHeartbeatRequestData request) {
    List<String> topicNames = request.subscribedTopicNames();
    CompletableFuture<ShareHeartbeat.Result> result =
        groups.heartbeat(
            new ShareHeartbeat(
                request.groupId(),
                request.memberId(),
                request.memberEpoch(),
                request.rackId(),
                call.clientId(),
                ClientHost.of(call),
                topicNames == null ? null : new HashSet<>(topicNames)));
    call.tookEffect();
    return result.thenApply(found -> answer(request.memberId(), found));
  }

  private static ShareGroupHeartbeatResponseData answer(
      String memberId, ShareHeartbeat.Result result) {
    var response =
        new ShareGroupHeartbeatResponseData()
            .setErrorCode(result.error().code())
            .setErrorMessage(result.message())
            .setMemberId(result.error() == Errors.NONE ? memberId : null)
            .setMemberEpoch(result.epoch())
            .setHeartbeatIntervalMs(result.intervalMs());
    if (result.assignment() != null) {
      response.setAssignment(new ShareGroupHeartbeatResponseData.Assignment());
      for (var topic : PartitionId.byTopic(result.assignment()).entrySet()) {
        response
            .assignment()
            .topicPartitions()
            .add(
                new ShareGroupHeartbeatResponseData.TopicPartitions()
                    .setTopicId(topic.getKey())
                    .setPartitions(topic.getValue()));
      }
    }
    return response;
  }

  CompletableFuture<ShareGroupDescribeResponseData> describe(
      Call call, ShareGroupDescribeRequestData request) {
    List<CompletableFuture<DescribedGroup>> answers =
        request.groupIds().stream()
            .distinct()
            .map(
                id ->
                    groups
                        .describe(id)
                        .thenApply(
                            found -> described(id, found, request.includeAuthorizedOperations())))
            .toList();
    call.tookEffect();
    return Futures.allOf(answers).thenApply(new ShareGroupDescribeResponseData()::setGroups);
  }

  private DescribedGroup described(
      String groupId, ShareGroupDescription found, boolean withOperations) {
    var group =
        new DescribedGroup()
            .setGroupId(groupId)
            .setErrorCode(found.error().code())
            .setErrorMessage(found.message())
            .setAssignorName(found.assignor())
            .setGroupState(found.state())
            .setGroupEpoch(found.epoch())
            .setAssignmentEpoch(found.targetEpoch());
    found.members().forEach(member -> group.members().add(described(member)));
    return withOperations && found.error() == Errors.NONE
        ? group.setAuthorizedOperations(Access.ALL.operationsOn(ResourceType.GROUP, groupId))
        : group;
  }

  private Member described(ShareGroupDescription.Member member) {
    var assignment = new ShareGroupDescribeResponseData.Assignment();
    for (var assigned : PartitionId.byTopic(member.assigned().partitions()).entrySet()) {
      TopicImage topic = image.get().topic(assigned.getKey());
      if (topic != null) {
        assignment
            .topicPartitions()
            .add(
                new ShareGroupDescribeResponseData.TopicPartitions()
                    .setTopicId(topic.id())
                    .setTopicName(topic.name())
                    .setPartitions(assigned.getValue()));
      }
    }
    return new Member()
        .setMemberId(member.id())
        .setRackId(member.profile().rackId())
        .setMemberEpoch(member.assigned().epoch())
        .setClientId(member.profile().clientId())
        .setClientHost(member.profile().clientHost())
        .setSubscribedTopicNames(member.profile().topicNames().stream().sorted().toList())
        .setAssignment(assignment);
  }
}
