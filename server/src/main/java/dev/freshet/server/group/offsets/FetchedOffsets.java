package dev.freshet.server.group.offsets;

import dev.freshet.server.group.record.CommittedOffset;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;

/**
 * Committed offsets, those of a topic next to each other. A partition with none is absent.
 *
 * @param unstable the partitions for which an open transaction has committed an offset
 */
public record FetchedOffsets(
    Errors error, Map<PartitionName, CommittedOffset> offsets, Set<PartitionName> unstable) {
  public static FetchedOffsets failed(Errors error) {
    return new FetchedOffsets(error, Map.of(), Set.of());
  }
}
