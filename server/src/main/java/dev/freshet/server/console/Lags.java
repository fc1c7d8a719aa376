package dev.freshet.server.console;

import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A group's lag in those partitions of one topic where it has committed. Immutable. */
final class Lags {
  private final int[] partitions;
  private final long[] lags;
  private final long total;

  Lags(NavigableMap<Integer, Long> byPartition) {
    partitions = byPartition.keySet().stream().mapToInt(Integer::intValue).toArray();
    lags = byPartition.values().stream().mapToLong(Long::longValue).toArray();
    total = Arrays.stream(lags).sum();
  }

  @Nullable Long in(int partition) {
    int index = Arrays.binarySearch(partitions, partition);
    return index < 0 ? null : Long.valueOf(lags[index]);
  }

  int size() {
    return partitions.length;
  }

  /** Of the topics that pass a test; null if none does. */
  static @Nullable Long sum(Map<String, Lags> byTopic, Predicate<String> counts) {
    return byTopic.entrySet().stream()
        .filter(each -> counts.test(each.getKey()))
        .map(each -> each.getValue().total)
        .reduce(Long::sum)
        .orElse(null);
  }
}
