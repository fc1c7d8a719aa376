package dev.freshet.server.metadata;

import java.util.List;
import java.util.Map;

/**
 * A topic that is asked for. The controller checks every part of it.
 *
 * @param partitions how many, or {@link #DEFAULT}
 * @param replicationFactor or {@link #DEFAULT}
 * @param assignments the replicas of each partition in turn; empty to let the controller choose
 */
public record NewTopic(
    String name,
    int partitions,
    int replicationFactor,
    List<List<Integer>> assignments,
    Map<String, String> configs) {
  /** Stands for the broker's setting, or for what the assignments imply. */
  public static final int DEFAULT = -1;

  public static NewTopic withDefaults(String name) {
    return new NewTopic(name, DEFAULT, DEFAULT, List.of(), Map.of());
  }
}
