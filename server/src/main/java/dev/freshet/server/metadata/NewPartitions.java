package dev.freshet.server.metadata;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * More partitions for a topic.
 *
 * @param totalCount how many it shall have in all
 * @param assignments the replicas of each added partition; null to let the controller choose
 */
public record NewPartitions(
    String topic, int totalCount, @Nullable List<List<Integer>> assignments) {}
