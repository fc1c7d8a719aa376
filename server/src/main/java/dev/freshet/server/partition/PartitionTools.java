package dev.freshet.server.partition;

import dev.freshet.server.runtime.Clock;
import dev.freshet.storage.batch.Decompressors;
import java.util.concurrent.Executor;

/** What all partitions of a broker share. */
public record PartitionTools(Decompressors decompressors, Executor syncPool, Clock clock) {}
