package dev.freshet.server;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.quorum.QuorumFolder;
import dev.freshet.server.runtime.Ids;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.folder.FolderClaim;
import dev.freshet.storage.folder.FolderException;
import dev.freshet.storage.folder.FolderIdentity;
import dev.freshet.storage.log.Log;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** A broker's data folders taken together: whose they are, and which holds the metadata. */
final class DataHome implements AutoCloseable {
  private static final String METADATA_FOLDER = "__freshet_metadata";

  private final Disk disk;
  private final BrokerConfig config;
  private final FolderClaim claim;
  private final Path metadataFolder;

  private DataHome(Disk disk, BrokerConfig config, FolderClaim claim, Path metadataFolder) {
    this.disk = disk;
    this.config = config;
    this.claim = claim;
    this.metadataFolder = metadataFolder;
  }

  /** Locks the folders that exist, and changes none. */
  static DataHome claim(Disk disk, BrokerConfig config) throws FolderException {
    Set<Path> folders = new LinkedHashSet<>(config.logDirs());
    folders.add(config.metadataLogDir());
    // Wherever the metadata is, it stays, so the order of log.dirs can change.
    Path metadata = config.metadataLogDir().resolve(METADATA_FOLDER);
    for (Path folder : folders) {
      if (!disk.exists(metadata) && disk.exists(folder.resolve(METADATA_FOLDER))) {
        metadata = folder.resolve(METADATA_FOLDER);
      }
    }
    return new DataHome(disk, config, FolderClaim.take(disk, List.copyOf(folders)), metadata);
  }

  FolderClaim folders() {
    return claim;
  }

  Path metadataFolder() {
    return metadataFolder;
  }

  /** Whether the node has joined a cluster, after which a local metadata log is stale. */
  boolean belongsToCluster() {
    return disk.exists(metadataFolder.resolve(QuorumFolder.NAME).resolve(QuorumFolder.CHARTER));
  }

  /** Refuses folders of another cluster than the one that the settings name. */
  void requireConfiguredCluster() throws FolderException {
    String stored = claim.clusterId().orElse(null);
    String configured = config.cluster().clusterId().orElse(null);
    if (stored != null && configured != null && !stored.equals(configured)) {
      throw new FolderException(
          "The data in "
              + config.logDirs()
              + " belongs to cluster "
              + stored
              + ", but CLUSTER_ID or freshet.cluster.id is "
              + configured
              + ". Correct or remove that, or set log.dirs to another folder.");
    }
  }

  /**
   * For a single node: the folders' cluster id, or if all are empty the configured or a new one.
   */
  String clusterId(RandomGenerator random) {
    String known = claim.clusterId().orElse(config.cluster().clusterId().orElse(null));
    return known != null ? known : Ids.random(random).toString();
  }

  /** The id of the data folder that holds the metadata; null if that is new. */
  @Nullable Uuid metadataDirectoryId() throws FolderException {
    for (Map.Entry<Uuid, String> folder : directories().entrySet()) {
      if (Path.of(folder.getValue()).equals(metadataFolder.getParent())) {
        return folder.getKey();
      }
    }
    return null;
  }

  /** In a cluster, a broker that has lost every folder is rebuilt from the other replicas. */
  void requireAllOrNoneMissing(MetadataImage image) throws FolderException {
    BrokerImage before = image.broker(config.nodeId());
    if (before != null
        && !Collections.disjoint(before.directories().keySet(), directories().keySet())) {
      requireNoneMissing(image);
    }
  }

  /**
   * Refuses to go on without a folder that the broker had. A partition has no files until it is
   * written to, so those of a disk that was not mounted would otherwise pass for empty.
   */
  void requireNoneMissing(MetadataImage image) throws FolderException {
    BrokerImage before = image.broker(config.nodeId());
    Map<Uuid, String> present = directories();
    for (Map.Entry<Uuid, String> known :
        (before == null ? present : before.directories()).entrySet()) {
      String id = known.getKey().toString();
      if (!present.containsKey(known.getKey())
          && !config.get(BrokerSettings.FRESHET_LOG_DIRS_ABANDONED).contains(id)) {
        throw new FolderException(
            "The data folder "
                + known.getValue()
                + " is empty, gone or no longer in log.dirs. Bring it back, or set"
                + " freshet.log.dirs.abandoned="
                + id
                + " to go on without the records that it held.");
      }
    }
  }

  /**
   * Refuses metadata that was put back from an earlier day than the logs. The broker would write in
   * a leader epoch below the log's last, and recovery takes such a batch for damage and cuts it.
   */
  void requireMetadataAsNewAs(List<Partition> partitions) throws FolderException {
    for (Partition partition : partitions) {
      Log log = partition.log();
      int nextEpoch = partition.leaderEpoch() + 1;
      if (log.epochs().epochAt(log.end().offset()) > nextEpoch) {
        throw new FolderException(
            "The metadata in "
                + metadataFolder
                + " is older than the records in "
                + log.directory()
                + ". Restore the metadata and the records from the same backup.");
      }
    }
  }

  /**
   * Creates and labels the folders that are new.
   *
   * @param metadataId for the one with the metadata, if the quorum already knows it by one
   */
  void format(String clusterId, @Nullable Uuid metadataId, RandomGenerator random)
      throws FolderException {
    Path home = metadataFolder.getParent();
    claim.format(
        clusterId,
        config.nodeId(),
        folder ->
            (metadataId != null && folder.equals(home) ? metadataId : Ids.random(random))
                .toString());
  }

  /** The path of each labelled folder, by its id. */
  Map<Uuid, String> directories() throws FolderException {
    Map<Uuid, String> paths = new HashMap<>();
    for (Map.Entry<Path, FolderIdentity> each : claim.identities().entrySet()) {
      try {
        paths.put(Uuid.fromString(each.getValue().directoryId()), each.getKey().toString());
      } catch (IllegalArgumentException e) {
        throw new FolderException(
            "The directory.id in "
                + each.getKey().resolve("meta.properties")
                + " is not an id. Restore that file from a backup.");
      }
    }
    return paths;
  }

  @Override
  public void close() {
    claim.close();
  }
}
