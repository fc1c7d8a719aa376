package dev.freshet.server.partition;

import java.util.List;
import java.util.Set;

/** One of a topic's two lists of replicas whose copying is throttled. */
public final class ThrottledLogs {
  private final Set<String> entries;

  ThrottledLogs(List<String> entries) {
    this.entries = Set.copyOf(entries);
  }

  public boolean includes(int partition, int nodeId) {
    return !entries.isEmpty()
        && (entries.contains("*") || entries.contains(partition + ":" + nodeId));
  }
}
