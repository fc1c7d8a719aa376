package dev.freshet.server;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.quorum.QuorumApis;
import dev.freshet.server.client.Peers;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.Parts;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.server.runtime.WorkerPool;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.folder.FolderException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The start of a node that is alone, with its metadata in a local file. */
final class SingleNode implements Membership {
  private final BrokerConfig config;
  private final Disk disk;
  private final DataHome home;
  private final Logins logins;
  private final WorkerPool ioPool;
  private final RandomGenerator random;
  private final Parts parts;
  private @Nullable Controller controller;
  private Map<String, Endpoint> endpoints = Map.of();

  SingleNode(
      BrokerConfig config,
      Disk disk,
      DataHome home,
      Logins logins,
      WorkerPool ioPool,
      RandomGenerator random,
      Parts parts) {
    this.config = config;
    this.disk = disk;
    this.home = home;
    this.logins = logins;
    this.ioPool = ioPool;
    this.random = random;
    this.parts = parts;
  }

  @Override
  public Controller open() throws StartupException, FolderException {
    if (home.belongsToCluster()) {
      throw new StartupException(
          "The data in "
              + config.metadataLogDir()
              + " belongs to a cluster, but the settings are those of a single node. Restore"
              + " controller.quorum.voters, or set freshet.quorum.enable=true if this is the only"
              + " controller.");
    }
    String clusterId = home.clusterId(random);
    Controller opened =
        parts.own(Controller.open(disk, home.metadataFolder(), config, clusterId, ioPool, random));
    home.requireNoneMissing(opened.image());
    logins.secure(opened);
    home.format(clusterId, null, random);
    controller = opened;
    return opened;
  }

  @Override
  public void recover(Partitions partitions, Map<String, Endpoint> endpoints, WorkerPool syncPool)
      throws FolderException {
    this.endpoints = endpoints;
    partitions.recover(
        requireNonNull(controller).image(), ioPool, config.get(BrokerSettings.NUM_IO_THREADS));
    home.requireMetadataAsNewAs(partitions.all());
    int syncThreads = config.get(BrokerSettings.FRESHET_SYNC_THREADS);
    parts.ownLastWrite(() -> partitions.checkpointAll(syncPool, syncThreads));
    parts.own(ioPool); // Its last appends must come before that checkpoint.
  }

  @Override
  public @Nullable Supplier<Peers> peers() {
    return null;
  }

  @Override
  public List<Api<?>> apis() {
    return QuorumApis.of(requireNonNull(controller), null);
  }

  /** Records this start, which gives every partition a new leader epoch. */
  @Override
  public void serve(Runnable openListeners, InitialTopics topics)
      throws StartupException, FolderException {
    String rack = config.get(BrokerSettings.BROKER_RACK).orElse(null);
    try {
      requireNonNull(controller)
          .registerBroker(config.nodeId(), endpoints, rack, home.directories())
          .join();
    } catch (CompletionException e) {
      throw new StartupException(
          "Cannot write the metadata in "
              + home.metadataFolder()
              + ": "
              + e.getCause()
              + ". Free space or mend the disk.",
          e);
    }
    topics.create(requireNonNull(controller));
    openListeners.run();
  }

  @Override
  public void handOver() {}
}
