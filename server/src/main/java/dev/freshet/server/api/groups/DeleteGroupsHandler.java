package dev.freshet.server.api.groups;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.runtime.KeyedLists;
import dev.freshet.server.sharestate.StateCalls;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DeleteGroupsResponseData.DeletableGroupResult;

/** DeleteGroups. Version 3 adds an optional message to each group's error. */
final class DeleteGroupsHandler implements Handler<DeleteGroupsRequestData> {
  private final GroupCoordinator groups;
  private final Supplier<StateCalls> shareStates;

  DeleteGroupsHandler(GroupCoordinator groups, Supplier<StateCalls> shareStates) {
    this.groups = groups;
    this.shareStates = shareStates;
  }

  Api<DeleteGroupsRequestData> api() {
    return new Api<>(
        "DeleteGroups",
        42,
        0,
        3,
        2,
        () -> new DeleteGroupsRequestData(),
        this,
        () -> new DeleteGroupsGuard());
  }

  @Override
  public CompletableFuture<DeleteGroupsResponseData> handle(
      Call call, DeleteGroupsRequestData request) {
    List<CompletableFuture<DeletableGroupResult>> answers = new ArrayList<>();
    for (String groupId : new LinkedHashSet<>(request.groupsNames())) {
      var result = new DeletableGroupResult().setGroupId(groupId);
      answers.add(
          groups
              .delete(groupId, shareStates)
              .thenApply(error -> result.setErrorCode(error.code())));
    }
    call.tookEffect();
    return Futures.allOf(answers)
        .thenApply(
            results -> {
              var response = new DeleteGroupsResponseData();
              KeyedLists.fill(
                  response.results(),
                  results,
                  DeletableGroupResult::groupId,
                  DeletableGroupResult::setGroupId);
              return response;
            });
  }
}
