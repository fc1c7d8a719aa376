package dev.freshet.server;

import dev.freshet.server.client.Peers;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.meter.Latencies;
import dev.freshet.server.network.NetworkServer;
import dev.freshet.server.partition.PartitionTools;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.partition.Upkeep;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.FileLimit;
import dev.freshet.server.runtime.Parts;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.server.runtime.WatchedExecutor;
import dev.freshet.server.runtime.WorkerPool;
import dev.freshet.server.transaction.LocalMarkers;
import dev.freshet.server.transaction.MarkerChannel;
import dev.freshet.server.transaction.TransactionCoordinator;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.folder.FolderException;
import dev.freshet.storage.folder.LogStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Opens a broker's logs and starts its coordinators.
 *
 * @param dataClock the clock of logs and coordinators, which the controls can move
 * @param syncTimes null on a broker without metrics
 */
record CoreWiring(
    Surroundings surroundings,
    Clock dataClock,
    @Nullable Latencies syncTimes,
    WorkerPool ioPool,
    RandomGenerator random,
    Parts parts) {

  BrokerCore start(
      BrokerConfig config,
      Membership membership,
      Controller controller,
      NetworkServer network,
      Map<String, Endpoint> endpoints)
      throws StartupException, FolderException {
    Consumer<Throwable> onFatal = surroundings.onFatal();
    int syncThreads = config.get(BrokerSettings.FRESHET_SYNC_THREADS);
    WorkerPool syncPool = parts.own(new WorkerPool("freshet-sync", syncThreads, onFatal));
    var syncs = new WatchedExecutor(syncPool);
    var tools = new PartitionTools(parts.own(new Decompressors()), syncs, dataClock, syncTimes);
    long reserveBytes = config.get(BrokerSettings.FRESHET_DISK_RESERVE_BYTES);
    LogStore store = parts.own(new LogStore(openFiles(config), config.logDirs(), reserveBytes));
    var partitions = new Partitions(store, tools);
    membership.recover(partitions, endpoints, syncPool);
    Upkeep upkeep =
        parts.own(new Upkeep(partitions, store, controller, tools, network::requestCount, onFatal));
    controller.subscribe(partitions);
    controller.subscribe(upkeep);

    // A heartbeat can be behind a Produce that waits for its append or for its sync.
    var recordIo = new WatchedExecutor(ioPool);
    List<Executor> requestPath = new ArrayList<>(network.loops());
    requestPath.add(recordIo::afterRunningTasks);
    requestPath.add(syncs::afterRunningTasks);
    var environment = new Environment(dataClock, ioPool, requestPath, onFatal, controller.heap());
    Supplier<Peers> peers = membership.peers();
    GroupCoordinator groups =
        parts.own(GroupCoordinator.start(controller, partitions, environment, random, peers));
    MarkerChannel markers =
        LocalMarkers.of(partitions, groups::endTransaction, controller::image, environment);
    TransactionCoordinator transactions =
        parts.own(
            TransactionCoordinator.start(controller, partitions, markers, environment, peers));
    return new BrokerCore(
        parts,
        controller,
        store,
        partitions,
        tools,
        upkeep,
        groups,
        transactions,
        markers,
        environment,
        peers,
        recordIo,
        random);
  }

  private OpenFiles openFiles(BrokerConfig config) {
    int limit = config.get(BrokerSettings.FRESHET_MAX_OPEN_FILES);
    return limit > 0
        ? new OpenFiles(surroundings.disk(), limit)
        : new OpenFiles(surroundings.disk(), FileLimit.SAFE, new FileLimit(0)::logFiles);
  }
}
