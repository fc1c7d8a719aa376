package dev.freshet.testkit.engine;

import dev.freshet.server.metadata.NewTopic;
import dev.freshet.testkit.User;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a builder was told.
 *
 * @param firstPort 0 for free ones
 * @param dataFolder null for throwaway data
 * @param users null unless it is secured
 */
record Plan(
    int nodeCount,
    int firstPort,
    @Nullable Path dataFolder,
    Map<String, String> properties,
    List<NewTopic> topics,
    @Nullable List<User> users) {
  /** Whether the data is in a folder of the caller's, and so worth syncing. */
  boolean keepsData() {
    return dataFolder != null
        || properties.containsKey("log.dirs")
        || properties.containsKey("log.dir");
  }
}
