package dev.freshet.server.api.cluster;

import dev.freshet.server.api.Api;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.partition.Partitions;
import java.util.List;

/** The table rows of this package's handlers. */
public final class ClusterApis {
  private ClusterApis() {}

  public static List<Api<?>> of(Controller controller, Partitions partitions) {
    return List.of(
        new MetadataHandler(controller, partitions).api(),
        new DescribeClusterHandler(controller).api(),
        UpdateFeaturesHandler.api(),
        new UnregisterBrokerHandler(controller).api(),
        new AlterReplicaLogDirsHandler(controller, partitions).api(),
        new DescribeTopicPartitionsHandler(controller, partitions).api());
  }
}
