package dev.freshet.server.partition;

import dev.freshet.server.meter.Latencies;
import dev.freshet.server.runtime.Clock;
import dev.freshet.storage.batch.Decompressors;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What all partitions of a broker share.
 *
 * @param syncTimes null on a broker without metrics, which then counts no traffic either
 */
public record PartitionTools(
    Decompressors decompressors, Executor syncPool, Clock clock, @Nullable Latencies syncTimes) {
  public PartitionTools(Decompressors decompressors, Executor syncPool, Clock clock) {
    this(decompressors, syncPool, clock, null);
  }
}
