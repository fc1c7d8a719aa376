package dev.freshet.server.api.sharegroups;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.groups.DescribeGuard;
import dev.freshet.server.api.groups.MemberGuards;
import dev.freshet.server.security.acl.ResourceType;
import org.apache.kafka.common.message.ShareGroupDescribeRequestData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** What the APIs about a share group's members need. */
final class ShareMemberGuards {
  private ShareMemberGuards() {}

  /** Read on the group, and Describe on each topic that is named. */
  static Guard<ShareGroupHeartbeatRequestData, ShareGroupHeartbeatResponseData> heartbeat() {
    return Guard.needing(
        (caller, request) ->
            MemberGuards.checkSubscription(
                caller, request.groupId(), request.subscribedTopicNames()),
        (request, version, error) ->
            new ShareGroupHeartbeatResponseData().setErrorCode(error.code()));
  }

  /**
   * Describe on each group, and on every topic that is assigned in it. Other subscribed topics are
   * left out without that.
   */
  static Guard<ShareGroupDescribeRequestData, ShareGroupDescribeResponseData> describe() {
    return new DescribeGuard<>(
            ShareGroupDescribeRequestData::groupIds,
            ShareGroupDescribeResponseData::new,
            ShareGroupDescribeResponseData::groups,
            ShareGroupDescribeResponseData::setGroups,
            ShareMemberGuards::refused)
        .censoringEach(ShareMemberGuards::censored);
  }

  private static DescribedGroup censored(Caller caller, DescribedGroup group) {
    boolean seesAll =
        group.members().stream()
            .flatMap(member -> member.assignment().topicPartitions().stream())
            .allMatch(topic -> caller.sees(topic.topicName()));
    if (!seesAll) {
      return refused(group.groupId(), Errors.TOPIC_AUTHORIZATION_FAILED)
          .setErrorMessage("The group consumes a topic that you may not describe.");
    }
    for (var member : group.members()) {
      member.setSubscribedTopicNames(
          member.subscribedTopicNames().stream().filter(caller::sees).toList());
    }
    return group.setAuthorizedOperations(
        caller.operationsOn(ResourceType.GROUP, group.groupId(), group.authorizedOperations()));
  }

  private static DescribedGroup refused(String groupId, Errors error) {
    return new DescribedGroup().setGroupId(groupId).setErrorCode(error.code());
  }
}
