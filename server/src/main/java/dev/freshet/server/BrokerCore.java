package dev.freshet.server;

import dev.freshet.server.client.Peers;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.partition.PartitionTools;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.partition.Upkeep;
import dev.freshet.server.runtime.Parts;
import dev.freshet.server.transaction.MarkerChannel;
import dev.freshet.server.transaction.TransactionCoordinator;
import dev.freshet.storage.folder.LogStore;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The running parts of a broker on which its handlers are built.
 *
 * @param parts closes what it is given, when the broker stops
 * @param peers makes connections to other brokers; null on a single node
 * @param recordIo runs the reads and writes that may wait for the disk
 */
record BrokerCore(
    Parts parts,
    Controller controller,
    LogStore store,
    Partitions partitions,
    PartitionTools tools,
    Upkeep upkeep,
    GroupCoordinator groups,
    TransactionCoordinator transactions,
    MarkerChannel markers,
    Environment environment,
    @Nullable Supplier<Peers> peers,
    Executor recordIo,
    RandomGenerator random) {}
