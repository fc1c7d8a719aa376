package dev.freshet.server.metrics;

import dev.freshet.server.api.ApiTable;
import dev.freshet.server.client.Peers;
import dev.freshet.server.group.GroupCoordinator;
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
 * @param peers makes connections to other brokers; null on a single node
 * @param clock the one that transactions go by
 */
public record Sources(
    ApiTable apis,
    RequestMeters requests,
    Supplier<Map<String, Integer>> connections,
    Partitions partitions,
    Latencies syncTimes,
    GroupCoordinator groups,
    TransactionCoordinator transactions,
    @Nullable Supplier<Peers> peers,
    Clock clock) {}
