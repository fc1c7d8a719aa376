package dev.freshet.server.transaction;

import dev.freshet.server.partition.PartitionRef;
import dev.freshet.server.partition.TransactionEnd;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/** The way from a coordinator to the partitions of its transactions. */
@FunctionalInterface
public interface MarkerChannel {
  /**
   * Writes a marker to each partition. It never fails, and must not block.
   *
   * @return once all are committed or have failed, the error of each that failed
   */
  CompletableFuture<Map<PartitionRef, Errors>> write(
      TransactionEnd end, Set<PartitionRef> partitions);
}
