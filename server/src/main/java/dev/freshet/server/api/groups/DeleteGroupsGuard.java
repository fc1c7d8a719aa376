package dev.freshet.server.api.groups;

import static dev.freshet.server.security.acl.Operation.DELETE;

import dev.freshet.server.api.Caller;
import dev.freshet.server.api.ItemGuard;
import dev.freshet.server.runtime.KeyedLists;
import java.util.List;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DeleteGroupsResponseData.DeletableGroupResult;
import org.apache.kafka.common.protocol.Errors;

/** DeleteGroups needs Delete on each group. */
final class DeleteGroupsGuard
    extends ItemGuard<DeleteGroupsRequestData, DeleteGroupsResponseData, String> {
  DeleteGroupsGuard() {
    super(DeleteGroupsRequestData::groupsNames, DeleteGroupsResponseData::new);
  }

  @Override
  protected Errors check(Caller caller, String groupId) {
    return caller.checkGroup(DELETE, groupId);
  }

  @Override
  protected void addRefusals(DeleteGroupsResponseData answer, List<Denied<String>> denied) {
    KeyedLists.append(
        answer.results(),
        resultsOf(
            denied,
            (groupId, error) ->
                new DeletableGroupResult().setGroupId(groupId).setErrorCode(error.code())),
        DeletableGroupResult::groupId,
        DeletableGroupResult::setGroupId);
  }
}
