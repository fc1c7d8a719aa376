package dev.freshet.server;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.ApiTable;
import dev.freshet.server.api.cluster.ClusterApis;
import dev.freshet.server.api.configs.ConfigApis;
import dev.freshet.server.api.groups.GroupApis;
import dev.freshet.server.api.records.RecordApis;
import dev.freshet.server.api.topics.TopicApis;
import dev.freshet.server.api.transactions.TransactionApis;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.config.Listener;
import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.network.NetworkServer;
import dev.freshet.server.partition.PartitionTools;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.partition.Upkeep;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.FileLimit;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.server.runtime.SystemClock;
import dev.freshet.server.runtime.WatchedExecutor;
import dev.freshet.server.runtime.WorkerPool;
import dev.freshet.server.security.acl.Authorizer;
import dev.freshet.server.transaction.LocalMarkers;
import dev.freshet.server.transaction.TransactionCoordinator;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.LocalDisk;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.folder.FolderException;
import dev.freshet.storage.folder.LogStore;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running broker. This class makes its parts, connects them, and stops them in reverse order. */
public final class Broker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

  private final BrokerConfig config;
  private final Disk disk;
  private final Clock clock;
  private final Consumer<Throwable> onFatal;
  private final RandomGenerator random = new SecureRandom();

  /** What has been started, latest first. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  private final List<InetSocketAddress> addresses = new ArrayList<>();

  private final List<Executor> loops = new ArrayList<>();

  private @Nullable ApiTable table;

  private Broker(BrokerConfig config, Disk disk, Clock clock, Consumer<Throwable> onFatal) {
    this.config = config;
    this.disk = disk;
    this.clock = clock;
    this.onFatal = onFatal;
  }

  /**
   * Starts a broker, and returns once it serves clients.
   *
   * @param onFatal told of a broken invariant, after which the broker must not be left running
   */
  public static Broker start(BrokerConfig config, Consumer<Throwable> onFatal)
      throws StartupException {
    SystemClock clock = new SystemClock();
    Broker broker = new Broker(config, new LocalDisk(), clock, onFatal);
    broker.own(clock);
    return broker.start();
  }

  /** As {@link #start(BrokerConfig, Consumer)}, on a disk and a clock of the caller's. */
  public static Broker start(
      BrokerConfig config, Disk disk, Clock clock, Consumer<Throwable> onFatal)
      throws StartupException {
    return new Broker(config, disk, clock, onFatal).start();
  }

  private Broker start() throws StartupException {
    boolean started = false;
    try {
      assemble();
      started = true;
      return this;
    } catch (FolderException e) {
      throw new StartupException(String.valueOf(e.getMessage()), e);
    } finally {
      if (!started) {
        close();
      }
    }
  }

  private void assemble() throws StartupException, FolderException {
    // Whatever can refuse the start comes before the first change to a file.
    var initialTopics = new InitialTopics(config);
    DataHome home = own(DataHome.claim(disk, config));
    home.folders().requireNode(config.nodeId());
    NetworkServer network = own(NetworkServer.bind(config, clock));
    String clusterId = home.clusterId(random);
    WorkerPool ioPool =
        own(new WorkerPool("freshet-io", config.get(BrokerSettings.NUM_IO_THREADS), onFatal));
    Controller controller =
        own(Controller.open(disk, home.metadataFolder(), config, clusterId, ioPool, random));
    home.requireNoneMissing(controller.image());
    home.format(clusterId, random);

    int syncThreads = config.get(BrokerSettings.FRESHET_SYNC_THREADS);
    WorkerPool syncPool = own(new WorkerPool("freshet-sync", syncThreads, onFatal));
    WatchedExecutor syncs = new WatchedExecutor(syncPool);
    PartitionTools tools = new PartitionTools(own(new Decompressors()), syncs, clock);
    LogStore store =
        own(
            new LogStore(
                openFiles(),
                config.logDirs(),
                config.get(BrokerSettings.FRESHET_DISK_RESERVE_BYTES)));
    Partitions partitions = new Partitions(store, tools);
    partitions.recover(controller.image(), ioPool, config.get(BrokerSettings.NUM_IO_THREADS));
    home.requireMetadataAsNewAs(partitions.all());
    own(() -> partitions.checkpointAll(syncPool, syncThreads));
    own(ioPool); // Its last appends must come before that checkpoint.
    Upkeep upkeep =
        own(new Upkeep(partitions, store, controller, tools, network::requestCount, onFatal));
    controller.subscribe(partitions);
    controller.subscribe(upkeep);
    loops.addAll(network.loops());
    List<Executor> requestPath = new ArrayList<>(loops);
    // A heartbeat can be behind a Produce that waits for its append or for its sync.
    WatchedExecutor recordIo = new WatchedExecutor(ioPool);
    requestPath.add(recordIo::afterRunningTasks);
    requestPath.add(syncs::afterRunningTasks);
    Environment environment = new Environment(clock, ioPool, requestPath, onFatal);
    GroupCoordinator groups =
        own(GroupCoordinator.start(controller, partitions, environment, random, null));
    var markers =
        LocalMarkers.of(partitions, groups::endTransaction, controller::image, environment);
    TransactionCoordinator transactions =
        own(TransactionCoordinator.start(controller, partitions, markers, environment, null));
    String endpoints = register(controller, network, home);

    Authorizer authorizer = Authorizer.NONE;
    List<Api<?>> apis = new ArrayList<>();
    apis.addAll(ClusterApis.of(controller, partitions));
    apis.addAll(TopicApis.of(controller));
    apis.addAll(ConfigApis.of(controller));
    apis.addAll(GroupApis.of(groups, controller));
    apis.addAll(TransactionApis.of(transactions, groups, markers, controller::image, environment));
    apis.addAll(
        RecordApis.of(
            partitions, store, tools, transactions.gate(), controller::image, recordIo, random));

    initialTopics.create(controller);
    own(network); // Clients go first.
    table = new ApiTable(apis, controller::image, authorizer);
    network.serve(table, () -> controller.image().brokerConfig());
    upkeep.start();
    for (String warning : config.warnings()) {
      LOG.warn("{}", warning);
    }
    LOG.info(
        "Freshet is ready on {}, as node {} of cluster {}, with data in {}",
        endpoints,
        config.nodeId(),
        clusterId,
        config.logDirs());
  }

  private OpenFiles openFiles() {
    int limit = config.get(BrokerSettings.FRESHET_MAX_OPEN_FILES);
    return limit > 0
        ? new OpenFiles(disk, limit)
        : new OpenFiles(disk, FileLimit.SAFE, new FileLimit(0)::logFiles);
  }

  /** Records this start in the metadata, and returns the listeners as the log shows them. */
  private String register(Controller controller, NetworkServer network, DataHome home)
      throws StartupException, FolderException {
    Map<String, Endpoint> endpoints = new HashMap<>();
    List<String> shown = new ArrayList<>();
    for (Listener listener : config.listeners()) {
      InetSocketAddress address = network.addressOf(listener);
      int advertisedPort =
          listener.advertisedPort() == 0 ? address.getPort() : listener.advertisedPort();
      addresses.add(address);
      endpoints.put(listener.name(), new Endpoint(listener.advertisedHost(), advertisedPort));
      shown.add(
          listener.name() + "://" + NetworkServer.hostAndPort(listener.host(), address.getPort()));
    }
    String rack = config.get(BrokerSettings.BROKER_RACK).orElse(null);
    try {
      controller.registerBroker(config.nodeId(), endpoints, rack, home.directories()).join();
    } catch (CompletionException e) {
      throw new StartupException(
          "Cannot write the metadata in "
              + home.metadataFolder()
              + ": "
              + e.getCause()
              + ". Free space or mend the disk.",
          e);
    }
    return String.join(", ", shown);
  }

  List<Api<?>> apis() {
    return requireNonNull(table).all();
  }

  /** Completes once every network thread has had a turn. */
  public CompletableFuture<?> probe() {
    return CompletableFuture.allOf(
        loops.stream()
            .map(loop -> CompletableFuture.runAsync(() -> {}, loop))
            .toArray(CompletableFuture<?>[]::new));
  }

  /** Where the first listener is bound. */
  public InetSocketAddress address() {
    return addresses.get(0);
  }

  /** Takes over a part; if it is already owned, it moves to the front of the order of stopping. */
  private <T extends AutoCloseable> T own(T part) {
    parts.remove(part);
    parts.push(part);
    return part;
  }

  /** Stops cleanly: all that was appended is synced, and the next start has nothing to recover. */
  @Override
  public synchronized void close() {
    for (AutoCloseable part = parts.poll(); part != null; part = parts.poll()) {
      try {
        part.close();
      } catch (Exception e) {
        LOG.warn("A part of the broker did not stop cleanly", e);
      }
    }
  }
}
