package dev.freshet.storage.folder;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.FreeSpace;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogHome;
import dev.freshet.storage.log.LogId;
import dev.freshet.storage.log.LogMarks;
import dev.freshet.storage.log.ProducerBudget;
import dev.freshet.storage.log.TailCut;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * One folder of {@code log.dirs} and the logs in it.
 *
 * <p>Checkpoints know a log by its name alone. So a deleted log is first struck from them, then
 * renamed out of the way, and only then may a new log take the name. {@code checkpoints} is the
 * lock for those steps.
 */
public final class DataFolder implements LogHome {

  private final Path path;
  private final OpenFiles files;
  private final Disk disk;
  private final FreeSpace freeSpace;
  private final ProducerBudget producerBudget;
  private final FolderCheckpoints checkpoints;
  private final Set<Log> logs = ConcurrentHashMap.newKeySet();

  /** Deleted logs that may still be at work in their directories. */
  private final Set<Log> stopping = ConcurrentHashMap.newKeySet();

  /** Deleted logs that are closed, and whose directories may still have their names. */
  private final Set<LogId> deleted = ConcurrentHashMap.newKeySet();

  /** The marks to store for logs whose tails are being cut, in place of their own. */
  private final Map<Log, LogMarks> cutting = new HashMap<>();

  private final Queue<Path> trash = new ConcurrentLinkedQueue<>();

  /** The directories that were here at the start, by name. */
  private final Map<String, LogId> found = new ConcurrentHashMap<>();

  DataFolder(Path path, OpenFiles files, long reserveBytes, ProducerBudget producerBudget)
      throws IOException, FolderException {
    this.path = path;
    this.files = files;
    this.producerBudget = producerBudget;
    disk = files.disk();
    freeSpace = new FreeSpace(disk, path, reserveBytes);
    checkpoints = FolderCheckpoints.read(disk, path);
    for (String name : disk.list(path)) {
      LogId id = LogDirectory.identify(disk, path, name);
      if (id != null) {
        found.put(name, id);
      } else if (LogDirectory.isTrash(name) && disk.isWritableDirectory(path.resolve(name))) {
        trash.add(path.resolve(name));
      }
    }
    disk.syncDirectory(path); // A killed process may have left names that are not durable.
  }

  @Override
  public Path path() {
    return path;
  }

  @Override
  public OpenFiles files() {
    return files;
  }

  @Override
  public FreeSpace freeSpace() {
    return freeSpace;
  }

  @Override
  public ProducerBudget producerBudget() {
    return producerBudget;
  }

  @Override
  public void createDirectory(Log creator) throws IOException {
    LogId id = creator.id();
    // The caller holds its log's lock, so it may wait only for earlier lives, which never wait for
    // it.
    List<Log> namesakes =
        stopping.stream().filter(log -> log.id().name().equals(id.name())).toList();
    creator.requireOnline();
    closeAll(namesakes);
    retireDeleted();
    LogDirectory.create(disk, path, id);
  }

  public Set<Log> logs() {
    return Collections.unmodifiableSet(logs);
  }

  public Map<String, LogId> found() {
    return found;
  }

  /** The marks that the checkpoint files hold under a log's name. */
  public LogMarks storedMarks(LogId id) {
    synchronized (checkpoints) {
      return checkpoints.marksOf(id);
    }
  }

  void add(Log log) {
    logs.add(log);
  }

  void delete(Log log) {
    log.stop();
    logs.remove(log);
    stopping.add(log);
  }

  /** Closes a log, cuts it before an offset, and opens it anew; offline, if any of that fails. */
  Log truncate(Log log, long offset, long nowMs) {
    LogMarks marks = log.marks();
    Log next;
    try {
      try (TailCut cut = TailCut.at(log, offset)) {
        marks = cut.marks();
        if (!marks.equals(log.marks())) {
          synchronized (checkpoints) {
            cutting.put(log, marks);
            writeCheckpoints();
          }
        }
        cut.cut();
      }
      next = Log.recover(log.id(), this, log.config(), marks, nowMs);
    } catch (IOException e) {
      next = Log.damaged(log.id(), this, log.config(), marks, e);
    }
    synchronized (checkpoints) {
      logs.remove(log);
      cutting.remove(log);
      logs.add(next);
    }
    return next;
  }

  /** Whether an earlier log of the same name may still have its directory here. */
  boolean isLeftBy(LogId id) {
    for (Log log : stopping) {
      if (log.id().equals(id)) {
        return true;
      }
    }
    return deleted.contains(id);
  }

  /** Marks for deletion a directory whose log was never opened. */
  void delete(LogId id) {
    deleted.add(id);
  }

  void close() {
    logs.forEach(Log::close);
    stopping.forEach(Log::close);
  }

  /** Stores the marks of every log. */
  public void writeCheckpoints() throws IOException {
    synchronized (checkpoints) {
      Map<LogId, LogMarks> marks = new HashMap<>();
      for (Log log : logs) {
        marks.put(log.id(), cutting.getOrDefault(log, log.marks()));
      }
      checkpoints.write(marks);
    }
  }

  /** Removes the files of the logs that were deleted. After a failure it can be called again. */
  void purge() throws IOException {
    closeAll(List.copyOf(stopping));
    retireDeleted();
    synchronized (trash) {
      List<Path> directories = List.copyOf(trash);
      for (Path directory : directories) {
        LogDirectory.delete(disk, directory);
      }
      if (!directories.isEmpty()) {
        disk.syncDirectory(path); // Nobody would ask again for what a power cut brought back.
        trash.removeAll(new HashSet<>(directories));
      }
    }
  }

  private void closeAll(List<Log> stopped) {
    for (Log log : stopped) {
      log.close();
      synchronized (checkpoints) {
        // Only once: a replica that returns has the same id, and would lose its new directory.
        if (stopping.contains(log)) {
          deleted.add(log.id());
          stopping.remove(log);
        }
      }
    }
  }

  private void retireDeleted() throws IOException {
    if (deleted.isEmpty()) {
      return;
    }
    synchronized (checkpoints) {
      Set<LogId> pending = new HashSet<>(deleted);
      List<LogId> present = new ArrayList<>();
      for (LogId id : pending) {
        LogId owner = LogDirectory.identify(disk, path, id.name());
        if (id.equals(owner) || (owner != null && LogDirectory.isUnlabelled(owner))) {
          present.add(id);
        }
      }
      strikeFromCheckpoints(present);
      for (LogId id : present) {
        Path renamed = path.resolve(LogDirectory.trashName(id));
        LogDirectory.delete(disk, renamed);
        disk.rename(path.resolve(id.name()), renamed);
        trash.add(renamed);
      }
      disk.syncDirectory(path);
      deleted.removeAll(pending);
    }
  }

  private void strikeFromCheckpoints(List<LogId> ids) throws IOException {
    try {
      writeCheckpoints();
    } catch (IOException perhapsFull) {
      for (LogId id : ids) {
        LogDirectory.deleteSegments(disk, path.resolve(id.name()));
      }
      writeCheckpoints();
    }
  }
}
