package dev.freshet.server.metadata;

import java.util.Map;
import org.apache.kafka.common.Uuid;

/**
 * A leader's wish for a new in-sync set, and the state of the partition that it builds on.
 *
 * @param isr each member's node id, with its broker epoch as the leader saw it
 */
public record IsrChange(
    Uuid topicId, int partition, int leaderEpoch, int partitionEpoch, Map<Integer, Long> isr) {
  public IsrChange {
    isr = Map.copyOf(isr);
  }
}
