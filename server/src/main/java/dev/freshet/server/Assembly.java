package dev.freshet.server;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.ApiTable;
import dev.freshet.server.api.quotas.QuotaApis;
import dev.freshet.server.config.Address;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.config.ClusterConfig;
import dev.freshet.server.config.HttpSettings;
import dev.freshet.server.config.Listener;
import dev.freshet.server.console.ask.LocalBroker;
import dev.freshet.server.controls.Controls;
import dev.freshet.server.controls.Node;
import dev.freshet.server.group.AllGroups;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.meter.Latencies;
import dev.freshet.server.meter.RequestMeters;
import dev.freshet.server.metrics.Sources;
import dev.freshet.server.network.NetworkServer;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.Parts;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.server.runtime.WorkerPool;
import dev.freshet.server.security.acl.Authorizer;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.folder.FolderException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a node's parts and connects them, on the thread that starts it. A {@link Membership} adds
 * those that depend on whether the node is alone.
 */
final class Assembly {
  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

  private final BrokerConfig config;
  private final Surroundings surroundings;
  private final Disk disk;
  private final Clock clock;
  private final Consumer<Throwable> onFatal;
  private final RandomGenerator random = new SecureRandom();
  private final Parts parts;
  private @Nullable Sources metered;
  private @Nullable ConsoleWiring console;

  // What Broker shows of the result.
  final List<InetSocketAddress> addresses = new ArrayList<>();
  final List<Executor> loops = new ArrayList<>();
  @Nullable Controller controller;
  @Nullable ApiTable table;
  @Nullable ControlledBroker controlled;
  @Nullable HttpListener http;

  /** Set once this broker may serve clients. */
  @Nullable Membership serving;

  Assembly(BrokerConfig config, Surroundings surroundings, Parts parts) {
    this.parts = parts;
    this.config = config;
    this.surroundings = surroundings;
    disk = surroundings.disk();
    clock = surroundings.clock();
    onFatal = surroundings.onFatal();
  }

  void assemble(@Nullable Controls shared) throws StartupException, FolderException {
    // Whatever can refuse the start comes before the first change to a file.
    var initialTopics = new InitialTopics(config);
    DataHome home = own(DataHome.claim(disk, config));
    home.folders().requireNode(config.nodeId());
    home.requireConfiguredCluster();
    if (config.get(HttpSettings.CONTROLS)) {
      controlled = new ControlledBroker(shared, home.folders(), surroundings, initialTopics);
    }
    NetworkServer network = own(NetworkServer.bind(config, clock));
    Logins logins = own(new Logins(config, network, clock, random, onFatal));
    HttpSettings.Site site = config.get(HttpSettings.LISTENER).orElse(null);
    if (site != null && !config.get(HttpSettings.PORT_FALLBACK)) {
      http = own(HttpListener.bind(site, logins));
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
    if (site != null && http == null) {
      // A port that cannot refuse the start need not keep the first client waiting either.
      http = HttpListener.bindOrMove(site, logins);
    }
    if (http != null) {
      Controls controls = controlled == null ? null : controlled.controls();
      own(http)
          .serve(
              new HttpSite(
                  http.tls(),
                  controller,
                  metered,
                  controls,
                  console,
                  logins,
                  authorizer,
                  surroundings),
              onFatal);
      LOG.info("HTTP is served on {}{}", http.url(), console == null ? "" : " with the console");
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
    loops.addAll(network.loops());
    Latencies syncTimes = http == null ? null : new Latencies();
    BrokerCore core =
        new CoreWiring(surroundings, dataClock, syncTimes, ioPool, random, parts)
            .start(config, membership, controller, network, endpoints(network));
    Partitions partitions = core.partitions();
    Decompressors decompressors = core.tools().decompressors();
    var shares = new ShareWiring(core);
    List<Api<?>> apis = ApiRows.of(core, shares, membership, logins);

    var allGroups = new AllGroups(core.groups(), shares::groups, controller::image);
    logins.createFirstUsers();
    own(network); // Clients go first.
    own(shares.delivery);
    apis = QuotaApis.around(apis, controller, clock);
    if (controlled != null) {
      var node =
          new Node(
              config.nodeId(),
              controller,
              partitions,
              decompressors,
              allGroups,
              core.transactions(),
              shares.delivery::deskInUse);
      own(controlled.attach(node, network, apis));
    }
    if (config.cluster().isClustered() || config.get(HttpSettings.LISTENER).isPresent()) {
      var self = new LocalBroker(config.nodeId(), controller, partitions, decompressors, allGroups);
      console = own(new ConsoleWiring(self, membership.peers(), surroundings));
      if (config.cluster().isClustered()) {
        apis = new ArrayList<>(apis);
        apis.add(console.api());
      }
    }
    table = new ApiTable(apis, controller::image, authorizer);
    if (syncTimes != null) {
      var requests = new RequestMeters();
      network.meterWith(requests);
      metered =
          new Sources(
              table,
              requests,
              network::connectionsByListener,
              partitions,
              syncTimes,
              allGroups,
              shares.delivery::deskInUse,
              core.transactions(),
              membership.peers(),
              dataClock);
    }
    serving = membership;
    membership.serve(
        () -> network.serve(requireNonNull(table), () -> controller.image().brokerConfig()),
        initialTopics);
    core.upkeep().start();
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

  private <T extends AutoCloseable> T own(T part) {
    return parts.own(part);
  }
}
