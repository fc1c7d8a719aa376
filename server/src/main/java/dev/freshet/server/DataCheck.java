package dev.freshet.server;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.StoredMetadata;
import dev.freshet.server.partition.LogIds;
import dev.freshet.server.quorum.QuorumFolder;
import dev.freshet.server.runtime.FileLimit;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.check.CheckReport;
import dev.freshet.storage.check.LogCheck;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.folder.DataFolder;
import dev.freshet.storage.folder.FolderException;
import dev.freshet.storage.folder.LogDirectory;
import dev.freshet.storage.folder.LogStore;
import dev.freshet.storage.log.LogId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Verifies the data folders of a stopped broker against its metadata, and repairs them if asked.
 */
public final class DataCheck implements AutoCloseable {
  private record Target(DataFolder folder, LogId id) {}

  private final DataHome home;
  private final Decompressors decompressors = new Decompressors();
  private final List<Target> targets = new ArrayList<>();
  private final LogCheck logs;

  private DataCheck(DataHome home, OpenFiles files, boolean repair, CheckReport report) {
    this.home = home;
    logs = new LogCheck(files, decompressors, repair, home.belongsToCluster(), report);
  }

  /** Locks the folders and reads the metadata. It fails for whatever would also stop a start. */
  public static DataCheck open(Disk disk, BrokerConfig config, boolean repair, CheckReport report)
      throws StartupException {
    try {
      OpenFiles files = new OpenFiles(disk, FileLimit.SAFE);
      DataCheck check = new DataCheck(DataHome.claim(disk, config), files, repair, report);
      try {
        check.findLogs(files, config, report);
        return check;
      } catch (FolderException | StartupException e) {
        check.close();
        throw e;
      }
    } catch (FolderException e) {
      throw new StartupException(String.valueOf(e.getMessage()), e);
    }
  }

  private void findLogs(OpenFiles files, BrokerConfig config, CheckReport report)
      throws FolderException, StartupException {
    String clusterId =
        home.folders()
            .clusterId()
            .orElseThrow(
                () ->
                    new StartupException(
                        "There is no data of Freshet in " + config.logDirs() + ". Set log.dirs."));
    List<Path> folders =
        config.logDirs().stream().filter(home.folders().identities()::containsKey).toList();
    LogStore store = new LogStore(files, folders, 0);
    if (home.belongsToCluster()) {
      findLogsOfCluster(store, report);
      return;
    }
    StoredMetadata metadata =
        StoredMetadata.load(files.disk(), home.metadataFolder(), config, clusterId);
    if (metadata.tornTailBytes() > 0) {
      report.note("The metadata ends in an unfinished change; the next start sets it aside.");
    }
    MetadataImage image = metadata.image();
    home.requireNoneMissing(image);
    Set<LogId> live = LogIds.liveIn(image);
    store.reconcile(live, LogIds.deletedIn(image));
    for (LogId id : live) {
      DataFolder folder = store.folderThatHeld(id);
      if (folder != null) {
        targets.add(new Target(folder, id));
      }
    }
  }

  /**
   * Only a running quorum knows which topics there are, so this takes the folders at their word.
   */
  private void findLogsOfCluster(LogStore store, CheckReport report) throws StartupException {
    new QuorumFolder(store.files().disk(), home.metadataFolder()).verify();
    report.note(
        "This node is in a cluster, so the check cannot tell whether a whole partition is missing"
            + " or belongs to no topic. A replica that loses records in a repair is copied anew at the"
            + " next start, if another replica can lead.");
    for (DataFolder folder : store.folders()) {
      for (LogId id : folder.found().values()) {
        Path directory = folder.path().resolve(id.name());
        if (!LogDirectory.isUnlabelled(id)) {
          targets.add(new Target(folder, id));
        } else {
          report.note(directory + " has no readable partition.metadata, and is skipped.");
        }
      }
    }
  }

  /** How many partitions have data. */
  public int partitionCount() {
    return targets.size();
  }

  public long sizeBytes() throws IOException {
    long total = 0;
    for (Target target : targets) {
      total += logs.sizeBytes(target.folder().path().resolve(target.id().name()));
    }
    return total;
  }

  public void run() throws IOException {
    for (Target target : targets) {
      logs.check(target.folder().path(), target.id(), target.folder().storedMarks(target.id()));
    }
  }

  @Override
  public void close() {
    decompressors.close();
    home.close();
  }
}
