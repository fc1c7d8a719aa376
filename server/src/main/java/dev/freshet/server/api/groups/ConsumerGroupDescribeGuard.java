package dev.freshet.server.api.groups;

import static dev.freshet.server.security.acl.ResourceType.GROUP;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.Assignment;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData.Member;
import org.apache.kafka.common.protocol.Errors;

/**
 * ConsumerGroupDescribe needs Describe on each group, and on every topic that is assigned in it.
 * Other subscribed topics are left out without that.
 */
final class ConsumerGroupDescribeGuard {
  private ConsumerGroupDescribeGuard() {}

  static Guard<ConsumerGroupDescribeRequestData, ConsumerGroupDescribeResponseData> create() {
    return new DescribeGuard<>(
            ConsumerGroupDescribeRequestData::groupIds,
            ConsumerGroupDescribeResponseData::new,
            ConsumerGroupDescribeResponseData::groups,
            ConsumerGroupDescribeResponseData::setGroups,
            ConsumerGroupDescribeGuard::refused)
        .censoringEach(ConsumerGroupDescribeGuard::censored);
  }

  private static DescribedGroup censored(Caller caller, DescribedGroup group) {
    for (Member member : group.members()) {
      if (!sees(caller, member.assignment()) || !sees(caller, member.targetAssignment())) {
        return refused(group.groupId(), Errors.TOPIC_AUTHORIZATION_FAILED)
            .setErrorMessage("The group consumes a topic that you may not describe.");
      }
      member.setSubscribedTopicNames(
          member.subscribedTopicNames().stream().filter(caller::sees).toList());
    }
    return group.setAuthorizedOperations(
        caller.operationsOn(GROUP, group.groupId(), group.authorizedOperations()));
  }

  private static boolean sees(Caller caller, Assignment assignment) {
    return assignment.topicPartitions().stream().allMatch(topic -> caller.sees(topic.topicName()));
  }

  private static DescribedGroup refused(String groupId, Errors error) {
    return new DescribedGroup().setGroupId(groupId).setErrorCode(error.code());
  }
}
