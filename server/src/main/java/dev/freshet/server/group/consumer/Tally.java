package dev.freshet.server.group.consumer;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Counts how many members have each value, so that no request has to look at them all. */
final class Tally<T> {
  private final Map<T, Integer> counts = new HashMap<>();

  void add(T value, int change) {
    if (counts.merge(value, change, Integer::sum) == 0) {
      counts.remove(value);
    }
  }

  int of(T value) {
    return counts.getOrDefault(value, 0);
  }

  /** The values that at least one member has. */
  Set<T> values() {
    return counts.keySet();
  }
}
