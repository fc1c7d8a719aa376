package dev.freshet.server.api.sharefetch;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.RareLog;
import dev.freshet.server.share.SharePartitions;
import dev.freshet.server.share.ShareSessions;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * The parts of a broker that serve share consumers.
 *
 * @param clock times the waits of fetches
 */
public record Desk(
    SharePartitions shares,
    ShareSessions sessions,
    Partitions partitions,
    Supplier<MetadataImage> image,
    Executor ioPool,
    Clock clock,
    RareLog faults) {}
