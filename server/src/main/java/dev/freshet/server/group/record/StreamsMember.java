package dev.freshet.server.group.record;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a member of a streams group, which is one thread of an application, says of itself.
 *
 * @param processId shared by the threads of one instance of the application
 * @param endpoint where its instance answers interactive queries
 */
public record StreamsMember(
    @Nullable String instanceId,
    @Nullable String rackId,
    String clientId,
    String clientHost,
    int rebalanceTimeoutMs,
    int topologyEpoch,
    String processId,
    @Nullable Endpoint endpoint,
    Map<String, String> tags) {
  public static final StreamsMember BLANK =
      new StreamsMember(null, null, "", "", -1, -1, "", null, Map.of());

  /** The application's own address. The broker only passes it on. */
  public record Endpoint(String host, int port) {}
}
