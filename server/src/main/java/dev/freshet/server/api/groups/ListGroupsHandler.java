package dev.freshet.server.api.groups;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.ListedGroups;
import dev.freshet.server.group.registry.GroupListing;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;

/** ListGroups. Version 4 adds each group's state and a filter on it; 5 does so for its type. */
final class ListGroupsHandler implements Handler<ListGroupsRequestData> {
  private final GroupCoordinator groups;

  ListGroupsHandler(GroupCoordinator groups) {
    this.groups = groups;
  }

  Api<ListGroupsRequestData> api() {
    return new Api<>(
        "ListGroups",
        16,
        0,
        5,
        3,
        () -> new ListGroupsRequestData(),
        this,
        () -> ListGroupsGuard.create());
  }

  @Override
  public CompletableFuture<ListGroupsResponseData> handle(
      Call call, ListGroupsRequestData request) {
    // The connection waits for the answer, so a client has one list of all groups made at a time.
    return groups.list().thenApply(listed -> answer(request, listed));
  }

  private static ListGroupsResponseData answer(ListGroupsRequestData request, ListedGroups listed) {
    Predicate<String> states = filter(request.statesFilter());
    Predicate<String> types = filter(request.typesFilter());
    List<ListedGroup> matching = new ArrayList<>();
    for (GroupListing group : listed.groups()) {
      if (states.test(group.state()) && types.test(group.type())) {
        matching.add(
            new ListedGroup()
                .setGroupId(group.groupId())
                .setProtocolType(group.protocolType())
                .setGroupState(group.state())
                .setGroupType(group.type()));
      }
    }
    return new ListGroupsResponseData().setErrorCode(listed.error().code()).setGroups(matching);
  }

  /** Case does not matter, and an empty filter lets all through. */
  private static Predicate<String> filter(List<String> wanted) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    wanted.forEach(name -> names.add(name.trim()));
    return name -> names.isEmpty() || names.contains(name);
  }
}
