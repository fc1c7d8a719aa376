package dev.freshet.server;

import dev.freshet.server.client.Peers;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.partition.PartitionTools;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.Parts;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a broker on which share groups and streams groups are built.
 *
 * @param parts closes what it is given, when the broker stops
 * @param peers makes connections to other brokers; null on a single node
 * @param recordIo runs the reads that may wait for the disk
 */
record BrokerCore(
    Parts parts,
    Controller controller,
    Partitions partitions,
    PartitionTools tools,
    GroupCoordinator groups,
    Environment environment,
    @Nullable Supplier<Peers> peers,
    Executor recordIo,
    RandomGenerator random) {}
