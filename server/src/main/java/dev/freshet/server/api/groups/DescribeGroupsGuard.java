package dev.freshet.server.api.groups;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.ResourceType.GROUP;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.Guard;
import dev.freshet.server.api.ItemGuard;
import java.util.List;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.protocol.Errors;

/**
 * DescribeGroups needs Describe on each group. A consumer's subscription or assignment is left
 * empty if it names a topic that the caller may not describe.
 */
final class DescribeGroupsGuard
    extends ItemGuard<DescribeGroupsRequestData, DescribeGroupsResponseData, String> {
  private DescribeGroupsGuard() {
    super(DescribeGroupsRequestData::groups, DescribeGroupsResponseData::new);
  }

  static Guard<DescribeGroupsRequestData, DescribeGroupsResponseData> create() {
    return new DescribeGroupsGuard()
        .censoring((caller, answer) -> answer.groups().forEach(group -> censor(caller, group)));
  }

  private static void censor(Caller caller, DescribedGroup group) {
    group.setAuthorizedOperations(
        caller.operationsOn(GROUP, group.groupId(), group.authorizedOperations()));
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
  }

  @Override
  protected Errors check(Caller caller, String groupId) {
    return caller.checkGroup(DESCRIBE, groupId);
  }

  @Override
  protected void addRefusals(DescribeGroupsResponseData answer, List<Denied<String>> denied) {
    List<DescribedGroup> refused =
        resultsOf(
            denied,
            (groupId, error) ->
                new DescribedGroup().setGroupId(groupId).setErrorCode(error.code()));
    answer.setGroups(joined(answer.groups(), refused));
  }
}
