package dev.freshet.server.replication;

import dev.freshet.server.client.Peers;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.RareLog;
import java.util.concurrent.Executor;

/**
 * What all of a broker's followers share.
 *
 * @param fetches carries nothing but fetches, which wait at the leader
 * @param peers carries requests that are answered at once
 * @param pool may block, on syncs above all
 */
record FollowerTools(
    BrokerConfig config,
    long brokerEpoch,
    Partitions partitions,
    Peers fetches,
    Peers peers,
    Throttle throttle,
    Executor pool,
    Clock clock,
    RareLog faults) {}
