package dev.freshet.server;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.ApiTable;
import dev.freshet.server.api.acls.AclApis;
import dev.freshet.server.api.cluster.ClusterApis;
import dev.freshet.server.api.configs.ConfigApis;
import dev.freshet.server.api.groups.GroupApis;
import dev.freshet.server.api.quotas.QuotaApis;
import dev.freshet.server.api.records.RecordApis;
import dev.freshet.server.api.sasl.SaslApis;
import dev.freshet.server.api.topics.TopicApis;
import dev.freshet.server.api.transactions.TransactionApis;
import dev.freshet.server.config.Address;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.config.ClusterConfig;
import dev.freshet.server.config.HttpSettings;
import dev.freshet.server.config.Listener;
import dev.freshet.server.controls.Controls;
import dev.freshet.server.controls.Node;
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
import dev.freshet.server.runtime.Links;
import dev.freshet.server.runtime.Parts;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running node. This class makes its parts, connects them, and stops them in reverse order; a
 * {@link Membership} adds those that depend on whether it is alone.
 */
public final class Broker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

  private final BrokerConfig config;
  private final Surroundings surroundings;
  private final Disk disk;
  private final Clock clock;
  private final Consumer<Throwable> onFatal;
  private final RandomGenerator random = new SecureRandom();
  private final Parts parts = new Parts();
  private final List<InetSocketAddress> addresses = new ArrayList<>();
  private final List<Executor> loops = new ArrayList<>();

  private @Nullable Controller controller;
  private @Nullable ApiTable table;
  private @Nullable ControlledBroker controlled;
  private @Nullable HttpListener http;

  /** Set while this broker serves clients. */
  private @Nullable Membership serving;

  private Broker(BrokerConfig config, Surroundings surroundings) {
    this.config = config;
    this.surroundings = surroundings;
    disk = surroundings.disk();
    clock = surroundings.clock();
    onFatal = surroundings.onFatal();
  }

  /**
   * Starts a node, and returns once it serves. In a cluster that takes a majority of the voters.
   *
   * @param onFatal told of a broken invariant, after which the broker must not be left running
   */
  public static Broker start(BrokerConfig config, Consumer<Throwable> onFatal)
      throws StartupException {
    return start(config, () -> false, onFatal);
  }

  /** As {@link #start(BrokerConfig, Consumer)}, but it stops waiting for other nodes on request. */
  public static Broker start(
      BrokerConfig config, BooleanSupplier stopRequested, Consumer<Throwable> onFatal)
      throws StartupException {
    SystemClock clock = new SystemClock();
    Broker broker =
        new Broker(
            config, new Surroundings(new LocalDisk(), clock, Links.ALL, stopRequested, onFatal));
    broker.own(clock);
    return broker.start(null);
  }

  /** As {@link #start(BrokerConfig, Consumer)}, on a disk and a clock of the caller's. */
  public static Broker start(
      BrokerConfig config, Disk disk, Clock clock, Consumer<Throwable> onFatal)
      throws StartupException {
    return start(config, new Surroundings(disk, clock, Links.ALL, () -> false, onFatal));
  }

  public static Broker start(BrokerConfig config, Surroundings surroundings)
      throws StartupException {
    return new Broker(config, surroundings).start(null);
  }

  /** With {@code freshet.controls=true}, under controls that other brokers and starts may share. */
  public static Broker start(BrokerConfig config, Surroundings surroundings, Controls controls)
      throws StartupException {
    return new Broker(config, surroundings).start(controls);
  }

  private Broker start(@Nullable Controls shared) throws StartupException {
    boolean started = false;
    try {
      assemble(shared);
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

  private void assemble(@Nullable Controls shared) throws StartupException, FolderException {
    // Whatever can refuse the start comes before the first change to a file.
    var initialTopics = new InitialTopics(config);
    DataHome home = own(DataHome.claim(disk, config));
    home.folders().requireNode(config.nodeId());
    home.requireConfiguredCluster();
    if (config.get(HttpSettings.CONTROLS)) {
      controlled = new ControlledBroker(shared, home.folders(), surroundings);
    }
    NetworkServer network = own(NetworkServer.bind(config, clock));
    Logins logins = own(new Logins(config, network, clock, random, onFatal));
    if (config.get(HttpSettings.LISTENER).isPresent()) {
      http = own(HttpListener.bind(config.get(HttpSettings.LISTENER).get(), logins));
    }
    WorkerPool ioPool =
        own(new WorkerPool("freshet-io", config.get(BrokerSettings.NUM_IO_THREADS), onFatal));
    Membership membership =
        config.cluster().isClustered()
            ? new ClusterNode(config, surroundings, home, logins, ioPool, random, parts)
            : new SingleNode(config, disk, home, logins, ioPool, random, parts);
    Controller controller = membership.open();
    this.controller = controller;
    Clock dataClock = controlled == null ? clock : controlled.begin();
    Authorizer authorizer = AccessControl.authorizerOf(controller, clock);
    if (config.cluster().isBroker()) {
      serveClients(
          membership, controller, network, logins, authorizer, dataClock, ioPool, initialTopics);
    }
    if (http != null) {
      Controls controls = controlled == null ? null : controlled.controls();
      own(http)
          .serve(
              new HttpSite(http.tls(), controller, controls, logins, authorizer, surroundings),
              onFatal);
      LOG.info("HTTP is served on {}", http.url());
    }
    for (String warning : config.warnings()) {
      LOG.warn("{}", warning);
    }
    LOG.info(
        "Freshet is ready on {}, as node {} of cluster {}, with data in {}",
        listenersAsBound(network),
        config.nodeId(),
        controller.image().clusterId(),
        config.logDirs());
  }

  /** Only logs and coordinators get {@code dataClock}, which the controls can move. */
  private void serveClients(
      Membership membership,
      Controller controller,
      NetworkServer network,
      Logins logins,
      Authorizer authorizer,
      Clock dataClock,
      WorkerPool ioPool,
      InitialTopics initialTopics)
      throws StartupException, FolderException {
    int syncThreads = config.get(BrokerSettings.FRESHET_SYNC_THREADS);
    WorkerPool syncPool = own(new WorkerPool("freshet-sync", syncThreads, onFatal));
    WatchedExecutor syncs = new WatchedExecutor(syncPool);
    PartitionTools tools = new PartitionTools(own(new Decompressors()), syncs, dataClock);
    LogStore store =
        own(
            new LogStore(
                openFiles(),
                config.logDirs(),
                config.get(BrokerSettings.FRESHET_DISK_RESERVE_BYTES)));
    Partitions partitions = new Partitions(store, tools);
    membership.recover(partitions, endpoints(network), syncPool);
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
    Environment environment = new Environment(dataClock, ioPool, requestPath, onFatal);
    GroupCoordinator groups =
        own(
            GroupCoordinator.start(
                controller, partitions, environment, random, membership.peers()));
    var markers =
        LocalMarkers.of(partitions, groups::endTransaction, controller::image, environment);
    TransactionCoordinator transactions =
        own(
            TransactionCoordinator.start(
                controller, partitions, markers, environment, membership.peers()));

    List<Api<?>> apis = new ArrayList<>();
    apis.addAll(ClusterApis.of(controller, partitions));
    apis.addAll(membership.apis());
    apis.addAll(TopicApis.of(controller));
    apis.addAll(ConfigApis.of(controller, logins::checkStores));
    apis.addAll(SaslApis.of(controller, random));
    apis.addAll(AclApis.of(controller, ioPool));
    apis.addAll(GroupApis.of(groups, controller));
    apis.addAll(TransactionApis.of(transactions, groups, markers, controller::image, environment));
    apis.addAll(
        RecordApis.of(
            partitions, store, tools, transactions.gate(), controller::image, recordIo, random));

    logins.createFirstUsers();
    own(network); // Clients go first.
    apis = QuotaApis.around(apis, controller, clock);
    if (controlled != null) {
      var node =
          new Node(
              config.nodeId(), controller, partitions, tools.decompressors(), groups, transactions);
      own(controlled.attach(node, network, apis));
    }
    table = new ApiTable(apis, controller::image, authorizer);
    serving = membership;
    membership.serve(
        () -> network.serve(requireNonNull(table), () -> controller.image().brokerConfig()),
        initialTopics);
    upkeep.start();
  }

  private OpenFiles openFiles() {
    int limit = config.get(BrokerSettings.FRESHET_MAX_OPEN_FILES);
    return limit > 0
        ? new OpenFiles(disk, limit)
        : new OpenFiles(disk, FileLimit.SAFE, new FileLimit(0)::logFiles);
  }

  /** What clients and other brokers are told of each listener. */
  private Map<String, Endpoint> endpoints(NetworkServer network) {
    Map<String, Endpoint> endpoints = new HashMap<>();
    for (Listener listener : config.listeners()) {
      InetSocketAddress address = network.addressOf(listener);
      int advertisedPort =
          listener.advertisedPort() == 0 ? address.getPort() : listener.advertisedPort();
      addresses.add(address);
      endpoints.put(listener.name(), new Endpoint(listener.advertisedHost(), advertisedPort));
    }
    return endpoints;
  }

  private String listenersAsBound(NetworkServer network) {
    List<String> shown = new ArrayList<>();
    for (Listener listener : config.listeners()) {
      int port = network.addressOf(listener).getPort();
      shown.add(listener.name() + "://" + NetworkServer.hostAndPort(listener.host(), port));
    }
    ClusterConfig cluster = config.cluster();
    if (cluster.isClustered() && cluster.isController()) {
      Address bound = cluster.controllerBindAddress();
      shown.add(
          cluster.controllerListener()
              + "://"
              + NetworkServer.hostAndPort(bound.host(), bound.port()));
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

  /** Where the first listener for clients is bound. */
  public InetSocketAddress address() {
    return addresses.get(0);
  }

  /** Where {@code freshet.http.listener} is bound, if it is set. */
  public Optional<InetSocketAddress> httpAddress() {
    return http == null ? Optional.empty() : Optional.of(http.address());
  }

  /** This node's way to read and change the metadata. */
  public Controller controller() {
    return requireNonNull(controller);
  }

  /** The controls of a broker that was started with {@code freshet.controls=true}. */
  public Controls controls() {
    if (controlled == null) {
      throw new IllegalStateException("The controls are off. Set freshet.controls=true.");
    }
    return controlled.controls();
  }

  private <T extends AutoCloseable> T own(T part) {
    return parts.own(part);
  }

  /** Stops without first handing leadership to other brokers. */
  public synchronized void abort() {
    serving = null;
    parts.close();
  }

  /** As {@link #abort}, with no checkpoint and no mark of a clean stop: the next start recovers. */
  public synchronized void crash() {
    parts.skipLastWrites();
    abort();
  }

  /** Stops cleanly: all that was appended is synced, and the next start has nothing to recover. */
  @Override
  public synchronized void close() {
    try {
      if (serving != null) {
        serving.handOver();
      }
    } finally {
      abort();
    }
  }
}
