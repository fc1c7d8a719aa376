package dev.freshet.server.api.groups;

import static dev.freshet.server.security.acl.ResourceType.GROUP;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.protocol.Errors;

/**
 * DescribeGroups needs Describe on each group. A consumer's subscription or assignment is left
 * empty if it names a topic that the caller may not describe.
 */
final class DescribeGroupsGuard {
  private DescribeGroupsGuard() {}

  static Guard<DescribeGroupsRequestData, DescribeGroupsResponseData> create() {
    return new DescribeGuard<>(
            DescribeGroupsRequestData::groups,
            DescribeGroupsResponseData::new,
            DescribeGroupsResponseData::groups,
            DescribeGroupsResponseData::setGroups,
            DescribeGroupsGuard::refused)
        .censoringEach(DescribeGroupsGuard::censored);
  }

  private static DescribedGroup censored(Caller caller, DescribedGroup group) {
    if (group.protocolType().equals("consumer")) {
      for (DescribedGroupMember member : group.members()) {
        if (!ConsumerBytes.topicsOfSubscription(member.memberMetadata()).stream()
            .allMatch(caller::sees)) {
          member.setMemberMetadata(new byte[0]);
        }
        if (!ConsumerBytes.topicsOfAssignment(member.memberAssignment()).stream()
            .allMatch(caller::sees)) {
          member.setMemberAssignment(new byte[0]);
        }
      }
    }
    return group.setAuthorizedOperations(
        caller.operationsOn(GROUP, group.groupId(), group.authorizedOperations()));
  }

  private static DescribedGroup refused(String groupId, Errors error) {
    return new DescribedGroup().setGroupId(groupId).setErrorCode(error.code());
  }
}
