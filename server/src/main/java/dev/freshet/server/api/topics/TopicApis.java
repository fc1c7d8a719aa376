package dev.freshet.server.api.topics;

import dev.freshet.server.api.Api;
import dev.freshet.server.metadata.Controller;
import java.util.List;

/** The table rows of this package's handlers. */
public final class TopicApis {
  private TopicApis() {}

  public static List<Api<?>> of(Controller controller) {
    return List.of(
        new CreateTopicsHandler(controller).api(),
        new DeleteTopicsHandler(controller).api(),
        new CreatePartitionsHandler(controller).api(),
        new ElectLeadersHandler(controller).api(),
        new AlterPartitionReassignmentsHandler(controller).api(),
        new ListPartitionReassignmentsHandler(controller).api());
  }
}
