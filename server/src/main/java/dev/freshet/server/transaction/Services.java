package dev.freshet.server.transaction;

import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.RareLog;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * What the state machines of all partitions share.
 *
 * @param producerIds gives an id that was never used, or fails if none can be had now
 */
record Services(
    MarkerChannel markers,
    Supplier<CompletableFuture<Long>> producerIds,
    Clock clock,
    RareLog warnings) {}
