package dev.freshet.server.metadata;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;

/**
 * A deleted topic whose folders may still exist.
 *
 * @param clearedBy the brokers that are known to hold none
 */
record Deletion(Uuid topicId, List<Integer> clearedBy) {
  Deletion alsoClearedBy(int nodeId) {
    List<Integer> next = new ArrayList<>(clearedBy);
    next.add(nodeId);
    return new Deletion(topicId, List.copyOf(next));
  }
}
