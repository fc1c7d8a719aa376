package dev.freshet.storage.folder;

import dev.freshet.storage.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A broker's hold on its data folders. Taking it changes no file, so that a start which is refused
 * for any reason leaves no trace; {@link #format} then makes what is missing.
 */
public final class FolderClaim implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FolderClaim.class);
  private static final String LOCK_FILE = ".lock";

  private final Disk disk;
  private final List<Path> folders;
  private final Map<Path, FolderIdentity> identities = new LinkedHashMap<>();
  private final Map<Path, Closeable> locks = new HashMap<>();

  private FolderClaim(Disk disk, List<Path> folders) {
    this.disk = disk;
    this.folders = List.copyOf(folders);
  }

  /** Checks that the folders are writable, free, Freshet's or unused, and of one cluster. */
  public static FolderClaim take(Disk disk, List<Path> folders) throws FolderException {
    FolderClaim claim = new FolderClaim(disk, folders);
    try {
      for (Path folder : folders) {
        claim.inspect(folder);
      }
      return claim;
    } catch (FolderException e) {
      claim.close();
      throw e;
    }
  }

  private void inspect(Path folder) throws FolderException {
    try {
      Path existing = nearestExisting(folder);
      if (!disk.isWritableDirectory(existing)) {
        throw new FolderException(
            "Cannot use the data folder "
                + folder
                + ": "
                + (existing.equals(folder) ? "it" : existing)
                + " is not a writable folder. Change its permissions or set log.dirs.");
      }
      FolderIdentity identity = FolderIdentity.read(disk, folder);
      if (disk.exists(folder.resolve(LOCK_FILE))) {
        lock(folder);
      }
      if (identity != null) {
        admit(folder, identity);
      } else if (existing.equals(folder)) {
        requireNoLogs(folder);
      }
    } catch (IOException e) {
      throw new FolderException(folder, e);
    }
  }

  private void admit(Path folder, FolderIdentity identity) throws FolderException {
    for (Map.Entry<Path, FolderIdentity> other : identities.entrySet()) {
      String both = "The data folders " + other.getKey() + " and " + folder;
      if (!other.getValue().clusterId().equals(identity.clusterId())) {
        throw new FolderException(
            both + " belong to different clusters. Remove one from log.dirs.");
      }
      if (other.getValue().directoryId().equals(identity.directoryId())) {
        throw new FolderException(both + " are copies of one folder. Remove one from log.dirs.");
      }
    }
    identities.put(folder, identity);
  }

  private void requireNoLogs(Path folder) throws IOException, FolderException {
    for (String name : disk.list(folder)) {
      if (LogDirectory.holdsSegments(disk, folder, name)) {
        throw new FolderException(
            "The data folder "
                + folder
                + " holds logs but no meta.properties, so their owner is unknown."
                + " Restore that file or set log.dirs to another folder.");
      }
    }
  }

  private void lock(Path folder) throws IOException, FolderException {
    Optional<Closeable> lock = disk.tryLock(folder.resolve(LOCK_FILE));
    if (lock.isEmpty()) {
      throw new FolderException(
          "The data folder "
              + folder
              + " is locked by another broker. Stop it or set log.dirs to another folder.");
    }
    locks.put(folder, lock.get());
  }

  /** The folders that have an identity: after {@link #format}, all. */
  public Map<Path, FolderIdentity> identities() {
    return Collections.unmodifiableMap(identities);
  }

  /** The id of the cluster that wrote the folders, unless they are all new. */
  public Optional<String> clusterId() {
    return identities.isEmpty()
        ? Optional.empty()
        : Optional.of(identities.values().iterator().next().clusterId());
  }

  public void requireNode(int nodeId) throws FolderException {
    for (Map.Entry<Path, FolderIdentity> each : identities.entrySet()) {
      int owner = each.getValue().nodeId();
      if (owner != nodeId) {
        throw new FolderException(
            "The data folder "
                + each.getKey()
                + " belongs to node "
                + owner
                + ", but node.id is "
                + nodeId
                + ". Set node.id="
                + owner
                + " or set log.dirs to another folder.");
      }
    }
  }

  /** Creates, locks and labels the folders that are new. */
  public void format(String clusterId, int nodeId, Function<Path, String> newDirectoryId)
      throws FolderException {
    for (Path folder : folders) {
      try {
        if (!identities.containsKey(folder)) {
          createDirectories(folder);
        }
        if (!locks.containsKey(folder)) {
          lock(folder);
        }
        if (!identities.containsKey(folder)) {
          FolderIdentity identity =
              new FolderIdentity(clusterId, nodeId, newDirectoryId.apply(folder));
          identity.write(disk, folder);
          identities.put(folder, identity);
        }
      } catch (IOException e) {
        throw new FolderException(folder, e);
      }
    }
  }

  private void createDirectories(Path folder) throws IOException {
    Path parent = folder.getParent();
    if (parent == null) {
      return;
    }
    if (!disk.exists(folder)) {
      createDirectories(parent);
      disk.createDirectory(folder);
    }
    // The deepest folder that exists may be the unsynced work of a start that was killed.
    if (disk.isWritableDirectory(parent)) {
      disk.syncDirectory(parent);
    }
  }

  private Path nearestExisting(Path path) {
    Path parent = path.getParent();
    return parent == null || disk.exists(path) ? path : nearestExisting(parent);
  }

  @Override
  public void close() {
    for (Map.Entry<Path, Closeable> lock : locks.entrySet()) {
      try {
        lock.getValue().close();
      } catch (IOException e) {
        LOG.warn("Cannot unlock {}: {}", lock.getKey(), e.toString());
      }
    }
    locks.clear();
  }
}
