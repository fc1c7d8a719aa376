package dev.freshet.storage.folder;

import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogConfig;
import dev.freshet.storage.log.LogId;
import dev.freshet.storage.log.LogMarks;
import dev.freshet.storage.log.ProducerBudget;
import dev.freshet.storage.segment.DamagedLogException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** All the logs of a broker, over its data folders. Safe for any thread. */
public final class LogStore implements AutoCloseable {
  private static final int PRODUCERS_HEAP_SHARE = 5;

  private final OpenFiles files;
  private final ProducerBudget producerBudget;
  private final List<DataFolder> folders = new ArrayList<>();

  /** Finds the directories of logs in folders that a {@link FolderClaim} holds, and opens none. */
  public LogStore(OpenFiles files, List<Path> paths, long reserveBytes) throws FolderException {
    this(files, paths, reserveBytes, Runtime.getRuntime().maxMemory() / PRODUCERS_HEAP_SHARE);
  }

  /** As above, with a given amount of heap for remembering producers. */
  public LogStore(OpenFiles files, List<Path> paths, long reserveBytes, long producerBytes)
      throws FolderException {
    this.files = files;
    this.producerBudget = new ProducerBudget(producerBytes, this::allLogs);
    for (Path path : paths) {
      try {
        folders.add(new DataFolder(path, files, reserveBytes, producerBudget));
      } catch (IOException e) {
        throw new FolderException(path, e);
      }
    }
  }

  public OpenFiles files() {
    return files;
  }

  public ProducerBudget producerBudget() {
    return producerBudget;
  }

  public List<DataFolder> folders() {
    return Collections.unmodifiableList(folders);
  }

  /**
   * Holds the directories that were found against the metadata. Those of deleted topics, and of
   * replicas that have moved away, are marked for {@link #purge}; one that the metadata cannot
   * account for is an error, and nothing is changed. Call this once, then {@link #open} every live
   * log, before anything else.
   */
  public void reconcile(Set<LogId> live, Predicate<LogId> deleted) throws FolderException {
    Set<String> liveNames = new HashSet<>();
    live.forEach(id -> liveNames.add(id.name()));
    Map<String, Path> seen = new HashMap<>();
    for (DataFolder folder : folders) {
      for (LogId id : folder.found().values()) {
        Path directory = folder.path().resolve(id.name());
        if (deleted.test(id)) {
          folder.delete(id);
        } else if (!live.contains(id)
            && !(LogDirectory.isUnlabelled(id) && liveNames.contains(id.name()))) {
          throw new FolderException(
              directory
                  + " holds data of a topic that the metadata does not know. Add the folder with the broker's metadata to"
                  + " log.dirs, or move that data away.");
        } else if (seen.put(id.name(), directory) != null) {
          throw new FolderException(
              directory + " is also in another folder of log.dirs. Move one of the two away.");
        }
      }
    }
  }

  /** Opens a log that existed before the start. If it cannot be recovered, it is offline. */
  public Log open(LogId id, LogConfig config, long nowMs) {
    DataFolder folder = folderThatHeld(id);
    if (folder == null) {
      return create(id, config);
    }
    LogId found = folder.found().get(id.name());
    LogMarks marks = folder.storedMarks(id);
    if (id.equals(found)) {
      return register(folder, Log.recover(id, folder, config, marks, nowMs));
    }
    String fault = found == null ? " is missing" : " has no readable partition.metadata";
    DamagedLogException cause = new DamagedLogException(folder.path().resolve(id.name()) + fault);
    return register(folder, Log.damaged(id, folder, config, marks, cause));
  }

  /** What a log from {@link #open} has lost. Ask before the checkpoints are written again. */
  public Loss lossOf(Log log) {
    if (log.isDamaged()) {
      return Loss.HOLES;
    }
    for (DataFolder folder : folders) {
      LogId found = folder.found().get(log.id().name());
      if (log.id().equals(found) && RepairMark.isIn(files.disk(), log.directory())) {
        return Loss.HOLES;
      }
      if (log.isOnline()
          && (found == null || log.id().equals(found))
          && folder.storedMarks(log.id()).highWatermark() > log.end().offset()) {
        return Loss.TAIL;
      }
    }
    return Loss.NONE;
  }

  /** The folder in which a live log had data before the start; null if it was never written. */
  public @Nullable DataFolder folderThatHeld(LogId id) {
    for (DataFolder folder : folders) {
      LogId found = folder.found().get(id.name());
      if (id.equals(found) || (found != null && LogDirectory.isUnlabelled(found))) {
        return folder;
      }
    }
    for (DataFolder folder : folders) {
      // Marks beside another life's directory are that life's.
      if (!folder.found().containsKey(id.name()) && folder.storedMarks(id).recoveryPoint() > 0) {
        return folder;
      }
    }
    return null;
  }

  /** Makes a new log, in the folder that has the fewest. Does no I/O. */
  public Log create(LogId id, LogConfig config) {
    DataFolder emptiest = folders.get(0);
    for (DataFolder folder : folders) {
      if (folders.size() > 1 && folder.isLeftBy(id)) {
        return register(folder, Log.empty(id, folder, config)); // No crash may leave it in two.
      }
      emptiest = folder.logs().size() < emptiest.logs().size() ? folder : emptiest;
    }
    return register(emptiest, Log.empty(id, emptiest, config));
  }

  private static Log register(DataFolder folder, Log log) {
    folder.add(log);
    return log;
  }

  /**
   * Closes a log, and gives one in its place that lacks every batch from an offset on, which must
   * be below its end. If that fails, the result is offline.
   */
  public Log truncate(Log log, long offset, long nowMs) {
    return offset <= log.startOffset()
        ? restartAt(log, offset)
        : folderOf(log).truncate(log, offset, nowMs);
  }

  /** As {@link #truncate}, for an empty log that starts at an offset. */
  public Log restartAt(Log log, long offset) {
    delete(log);
    Log next = register(folderOf(log), Log.empty(log.id(), log.home(), log.config()));
    try {
      folderOf(log).purge();
      next.startAt(offset);
      folderOf(log).writeCheckpoints();
    } catch (IOException e) {
      next.takeOffline(e);
    }
    return next;
  }

  /** Stops a log whose deletion is recorded, and marks it for {@link #purge}. Does no I/O. */
  public void delete(Log log) {
    folderOf(log).delete(log);
  }

  /**
   * Removes the files of deleted logs. Once it returns, they cannot come back under their names.
   */
  public void purge() throws IOException {
    for (DataFolder folder : folders) {
      folder.purge();
    }
  }

  /** Stores the marks of every log, which makes their start offsets durable. */
  public void writeCheckpoints() throws IOException {
    for (DataFolder folder : folders) {
      folder.writeCheckpoints();
    }
  }

  /** Closes every file, and syncs nothing. */
  @Override
  public void close() {
    for (DataFolder folder : folders) {
      folder.close();
    }
  }

  private List<Log> allLogs() {
    return folders.stream().flatMap(folder -> folder.logs().stream()).toList();
  }

  private DataFolder folderOf(Log log) {
    return folders.get(folders.indexOf(log.home()));
  }
}
