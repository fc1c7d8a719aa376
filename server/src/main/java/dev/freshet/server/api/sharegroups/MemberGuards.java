package dev.freshet.server.api.sharegroups;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.Operation.READ;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.ItemGuard;
import dev.freshet.server.security.acl.ResourceType;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.message.ShareGroupDescribeRequestData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** What the APIs about a share group's members need. */
final class MemberGuards {
  private MemberGuards() {}

  /** Read on the group, and Describe on each topic that is named. */
  static Guard<ShareGroupHeartbeatRequestData, ShareGroupHeartbeatResponseData> heartbeat() {
    return Guard.needing(
        (caller, request) -> {
          Errors ofGroup = caller.checkGroup(READ, request.groupId());
          List<String> topics =
              Objects.requireNonNullElse(request.subscribedTopicNames(), List.of());
          return ofGroup != Errors.NONE
                  || topics.stream()
                      .allMatch(name -> caller.checkTopic(DESCRIBE, name) == Errors.NONE)
              ? ofGroup
              : Errors.TOPIC_AUTHORIZATION_FAILED;
        },
        (request, version, error) ->
            new ShareGroupHeartbeatResponseData().setErrorCode(error.code()));
  }

  /**
   * Describe on each group, and on every topic that is assigned in it. Other subscribed topics are
   * left out without that.
   */
  static Guard<ShareGroupDescribeRequestData, ShareGroupDescribeResponseData> describe() {
    return new DescribeGuard()
        .censoring(
            (caller, answer) ->
                answer.setGroups(
                    answer.groups().stream().map(group -> censored(caller, group)).toList()));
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

  private static final class DescribeGuard
      extends ItemGuard<ShareGroupDescribeRequestData, ShareGroupDescribeResponseData, String> {
    DescribeGuard() {
      super(ShareGroupDescribeRequestData::groupIds, ShareGroupDescribeResponseData::new);
    }

    @Override
    protected Errors check(Caller caller, String groupId) {
      return caller.checkGroup(DESCRIBE, groupId);
    }

    @Override
    protected void addRefusals(ShareGroupDescribeResponseData answer, List<Denied<String>> denied) {
      answer.setGroups(joined(answer.groups(), resultsOf(denied, MemberGuards::refused)));
    }
  }
}
