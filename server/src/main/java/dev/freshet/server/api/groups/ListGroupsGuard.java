package dev.freshet.server.api.groups;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.ResourceType.GROUP;

import dev.freshet.server.api.Guard;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;

/** ListGroups shows all groups with Describe on the cluster, and otherwise those with Describe. */
final class ListGroupsGuard {
  private ListGroupsGuard() {}

  static Guard<ListGroupsRequestData, ListGroupsResponseData> create() {
    Guard<ListGroupsRequestData, ListGroupsResponseData> guard =
        Guard.open(
            (request, version, error) -> new ListGroupsResponseData().setErrorCode(error.code()));
    return guard.censoring(
        (caller, answer) -> {
          if (!caller.mayOnCluster(DESCRIBE)) {
            answer.setGroups(
                answer.groups().stream()
                    .filter(group -> caller.access().may(DESCRIBE, GROUP, group.groupId()))
                    .toList());
          }
        });
  }
}
