package dev.freshet.server.metrics;

import dev.freshet.server.api.ApiTable;
import dev.freshet.server.api.sharefetch.Desk;
import dev.freshet.server.client.Peers;
import dev.freshet.server.group.AllGroups;
import dev.freshet.server.meter.Latencies;
import dev.freshet.server.meter.RequestMeters;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.transaction.TransactionCoordinator;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a broker that a scrape reads.
 *
 * @param connections how many are open, by listener
 * @param shareDesk gives null until a share consumer has come
 * @param peers makes connections to other brokers; null on a single node
 * @param clock the one that transactions go by
 */
public record Sources(
    ApiTable apis,
    RequestMeters requests,
    Supplier<Map<String, Integer>> connections,
    Partitions partitions,
    Latencies syncTimes,
    AllGroups groups,
    Supplier<@Nullable Desk> shareDesk,
    TransactionCoordinator transactions,
    @Nullable Supplier<Peers> peers,
    Clock clock) {}
