package dev.freshet.server.metadata;

import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A broker's latest registration.
 *
 * @param endpoints by listener name
 * @param directories the paths of its data folders, by directory id
 */
public record BrokerImage(
    int nodeId,
    Map<String, Endpoint> endpoints,
    @Nullable String rack,
    Map<Uuid, String> directories) {
  public BrokerImage {
    endpoints = Map.copyOf(endpoints);
    directories = Map.copyOf(directories);
  }
}
