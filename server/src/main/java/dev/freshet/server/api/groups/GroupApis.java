package dev.freshet.server.api.groups;

import dev.freshet.server.api.Api;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.sharestate.StateCalls;
import java.util.List;
import java.util.function.Supplier;

/** The rows of the API table for groups and offsets. */
public final class GroupApis {

  private GroupApis() {}

  public static List<Api<?>> of(
      GroupCoordinator groups, Supplier<StateCalls> shareStates, Controller controller) {
    return List.of(
        new OffsetCommitHandler(groups, controller).api(),
        new OffsetFetchHandler(groups, controller).api(),
        new FindCoordinatorHandler(controller).api(),
        new JoinGroupHandler(groups).api(),
        new HeartbeatHandler(groups).api(),
        new LeaveGroupHandler(groups).api(),
        new SyncGroupHandler(groups).api(),
        new DescribeGroupsHandler(groups).api(),
        new ListGroupsHandler(groups).api(),
        new DeleteGroupsHandler(groups, shareStates).api(),
        new ConsumerGroupHeartbeatHandler(groups).api(),
        new ConsumerGroupDescribeHandler(groups, controller).api(),
        new OffsetDeleteHandler(groups, controller).api());
  }
}
