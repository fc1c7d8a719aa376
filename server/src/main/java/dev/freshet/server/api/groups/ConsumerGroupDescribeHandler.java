package dev.freshet.server.api.groups;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.consumer.ConsumerGroupDescription;
import dev.freshet.server.group.consumer.ConsumerGroupDescription.MemberDescription;
import dev.freshet.server.group.record.MemberMetadata;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.ResourceType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.Assignment;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.Member;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.TopicPartitions;
import org.apache.kafka.common.protocol.Errors;

/** ConsumerGroupDescribe. Version 1 tells which protocol each member speaks. */
final class ConsumerGroupDescribeHandler implements Handler<ConsumerGroupDescribeRequestData> {
  private static final byte CLASSIC_MEMBER = 0;
  private static final byte CONSUMER_MEMBER = 1;

  private final GroupCoordinator groups;
  private final Controller controller;

  ConsumerGroupDescribeHandler(GroupCoordinator groups, Controller controller) {
    this.groups = groups;
    this.controller = controller;
  }

  Api<ConsumerGroupDescribeRequestData> api() {
    return new Api<>(
        "ConsumerGroupDescribe",
        69,
        0,
        1,
        0,
        () -> new ConsumerGroupDescribeRequestData(),
        this,
        () -> ConsumerGroupDescribeGuard.create());
  }

  @Override
  public CompletableFuture<ConsumerGroupDescribeResponseData> handle(
      Call call, ConsumerGroupDescribeRequestData request) {
    List<CompletableFuture<DescribedGroup>> answers = new ArrayList<>();
    for (String groupId : new LinkedHashSet<>(request.groupIds())) {
      answers.add(
          groups
              .describeConsumerGroup(groupId)
              .thenApply(found -> answer(request, groupId, found)));
    }
    call.tookEffect();
    return Futures.allOf(answers).thenApply(new ConsumerGroupDescribeResponseData()::setGroups);
  }

  private DescribedGroup answer(
      ConsumerGroupDescribeRequestData request, String groupId, ConsumerGroupDescription found) {
    var group =
        new DescribedGroup()
            .setErrorCode(found.error().code())
            .setErrorMessage(found.message())
            .setGroupId(groupId)
            .setGroupState(found.state())
            .setGroupEpoch(found.epoch())
            .setAssignmentEpoch(found.targetEpoch())
            .setAssignorName(found.assignor())
            .setMembers(found.members().stream().map(this::member).toList());
    if (request.includeAuthorizedOperations() && found.error() == Errors.NONE) {
      group.setAuthorizedOperations(Access.ALL.operationsOn(ResourceType.GROUP, groupId));
    }
    return group;
  }

  private Member member(MemberDescription member) {
    MemberMetadata metadata = member.metadata();
    return new Member()
        .setMemberId(member.id())
        .setInstanceId(metadata.instanceId())
        .setRackId(metadata.rackId())
        .setMemberEpoch(member.holdings().epoch())
        .setClientId(metadata.clientId())
        .setClientHost(metadata.clientHost())
        .setSubscribedTopicNames(metadata.topicNames().stream().sorted().toList())
        .setSubscribedTopicRegex(metadata.regex())
        .setAssignment(assignment(member.holdings().all()))
        .setTargetAssignment(assignment(member.target()))
        .setMemberType(metadata.classic() != null ? CLASSIC_MEMBER : CONSUMER_MEMBER);
  }

  private Assignment assignment(Collection<PartitionId> partitions) {
    MetadataImage image = controller.image();
    var assignment = new Assignment();
    PartitionId.byTopic(partitions)
        .forEach(
            (id, indexes) -> {
              TopicImage topic = image.topic(id);
              if (topic != null) {
                assignment
                    .topicPartitions()
                    .add(
                        new TopicPartitions()
                            .setTopicId(id)
                            .setTopicName(topic.name())
                            .setPartitions(indexes));
              }
            });
    return assignment;
  }
}
