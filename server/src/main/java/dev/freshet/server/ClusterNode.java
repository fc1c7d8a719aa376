package dev.freshet.server;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.quorum.QuorumApis;
import dev.freshet.server.client.ClientSecurity;
import dev.freshet.server.client.Peers;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.metadata.StoredMetadata;
import dev.freshet.server.metadata.cluster.CleanStop;
import dev.freshet.server.metadata.cluster.ClusterMember;
import dev.freshet.server.metadata.cluster.TcpProbe;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.quorum.Heritage;
import dev.freshet.server.quorum.Quorum;
import dev.freshet.server.quorum.QuorumFolder;
import dev.freshet.server.replication.Replication;
import dev.freshet.server.runtime.Links;
import dev.freshet.server.runtime.Parts;
import dev.freshet.server.runtime.StartWait;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.server.runtime.SystemClock;
import dev.freshet.server.runtime.WorkerPool;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.folder.FolderException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The start of a node in a cluster, in any role. */
final class ClusterNode implements Membership {
  private static final int PROBE_THREADS = 4;

  /** What exists once the node has found its cluster. */
  private record Joined(Quorum quorum, ClusterMember member, WorkerPool pool) {}

  private final BrokerConfig config;
  private final Surroundings surroundings;
  private final DataHome home;
  private final Logins logins;
  private final WorkerPool ioPool;
  private final RandomGenerator random;
  private final Parts parts;
  private final StartWait wait;

  /** Liveness keeps real time, whatever a test does to the broker's clock. */
  private final SystemClock clock;

  private @Nullable Joined joined;
  private @Nullable PeerNetwork peers;
  private @Nullable Partitions partitions;

  ClusterNode(
      BrokerConfig config,
      Surroundings surroundings,
      DataHome home,
      Logins logins,
      WorkerPool ioPool,
      RandomGenerator random,
      Parts parts) {
    this.config = config;
    this.surroundings = surroundings;
    this.home = home;
    this.logins = logins;
    this.ioPool = ioPool;
    this.random = random;
    this.parts = parts;
    wait = new StartWait(surroundings.stopRequested());
    clock = parts.own(new SystemClock());
  }

  @Override
  public Controller open() throws StartupException, FolderException {
    Consumer<Throwable> onFatal = surroundings.onFatal();
    var folder = new QuorumFolder(surroundings.disk(), home.metadataFolder());
    Quorum quorum = parts.own(new Quorum(config, folder, random, onFatal));
    var gate = new ControllerGate(config, clock);
    quorum.enter(heritage(), surroundings.links(), gate.tls(logins), wait);
    StoredMetadata.retire(surroundings.disk(), home.metadataFolder());

    WorkerPool pool = parts.own(new WorkerPool("freshet-controller", 1, onFatal));
    var probe = new TcpProbe(parts.own(new WorkerPool("freshet-probe", PROBE_THREADS, onFatal)));
    ClusterMember member =
        parts.own(
            ClusterMember.start(
                quorum, config, quorum.clusterId(), pool, clock, probe, random, onFatal));
    joined = new Joined(quorum, member, pool);
    home.requireAllOrNoneMissing(wait.until(member.catchUp(), "the metadata, from the quorum"));
    logins.secure(member.controller());
    gate.follow(member.controller());
    home.format(quorum.clusterId(), quorum.directoryId(), random);
    return member.controller();
  }

  private Heritage heritage() throws StartupException, FolderException {
    Disk disk = surroundings.disk();
    String clusterId = home.folders().clusterId().orElse(null);
    byte[] single = null;
    if (clusterId != null
        && !home.belongsToCluster()
        && StoredMetadata.exists(disk, home.metadataFolder())) {
      StoredMetadata stored = StoredMetadata.load(disk, home.metadataFolder(), config, clusterId);
      home.requireNoneMissing(stored.image());
      single = stored.snapshot();
    }
    return new Heritage(clusterId, home.metadataDirectoryId(), single);
  }

  /** Registers first, so that other brokers take over what this one led while it recovers. */
  @Override
  public void recover(Partitions logs, Map<String, Endpoint> endpoints, WorkerPool syncPool)
      throws StartupException, FolderException {
    ClusterMember member = joined().member();
    Controller controller = member.controller();
    Disk disk = surroundings.disk();
    String listener = config.cluster().interBrokerListener();
    ClientSecurity security = logins.betweenBrokers();
    long cleanEpoch = CleanStop.read(disk, home.metadataFolder());
    wait.until(
        member.register(endpoints, listener, home.directories(), cleanEpoch),
        "the quorum to register this broker");

    Links links = surroundings.links();
    PeerNetwork network =
        parts.own(
            new PeerNetwork(controller::image, security, links, clock, surroundings.onFatal()));
    Replication replication =
        parts.own(
            Replication.start(
                controller,
                logs,
                member.epoch(),
                network.newPeers(),
                network.newPeers(),
                syncPool,
                clock));
    logs.recover(controller.image(), ioPool, config.get(BrokerSettings.NUM_IO_THREADS));
    home.requireMetadataAsNewAs(logs.all());
    // Before any replica follows or stores its marks, which would hide the loss from a later start.
    wait.until(member.disown(logs.findLosses()), "the quorum to take note of damaged replicas");
    peers = network;
    partitions = logs;

    parts.ownLastWrite(() -> checkpoint(logs, syncPool, member.epoch()));
    // Whatever appends to the logs, or opens or deletes them, must end before that checkpoint.
    parts.own(ioPool);
    parts.own(joined().pool());
    parts.own(member);
    parts.own(network);
    parts.own(replication);
  }

  private void checkpoint(Partitions logs, WorkerPool syncPool, long epoch) throws IOException {
    logs.checkpointAll(syncPool, config.get(BrokerSettings.FRESHET_SYNC_THREADS));
    if (logs.all().stream().allMatch(partition -> partition.log().isOnline())) {
      CleanStop.write(surroundings.disk(), home.metadataFolder(), epoch);
    }
  }

  @Override
  public Supplier<Peers> peers() {
    return requireNonNull(peers)::newPeers;
  }

  @Override
  public List<Api<?>> apis() {
    return QuorumApis.of(joined().member().controller(), joined().quorum());
  }

  @Override
  public void serve(Runnable openListeners, InitialTopics topics) throws StartupException {
    openListeners.run();
    wait.until(
        joined().member().serve(requireNonNull(partitions)),
        "the quorum to put this broker to work");
    topics.create(joined().member().controller(), wait);
  }

  @Override
  public void handOver() {
    joined().member().stop().join();
  }

  private Joined joined() {
    return requireNonNull(joined);
  }
}
