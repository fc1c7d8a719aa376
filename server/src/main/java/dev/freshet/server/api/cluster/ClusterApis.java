package dev.freshet.server.api.cluster;

import dev.freshet.server.api.Api;
import dev.freshet.server.metadata.Controller;
import java.util.List;

/** The table rows of this package's handlers. */
public final class ClusterApis {
  private ClusterApis() {}

  public static List<Api<?>> of(Controller controller) {
    return List.of(
        new MetadataHandler(controller).api(),
        new DescribeClusterHandler(controller).api(),
        new DescribeTopicPartitionsHandler(controller).api());
  }
}
