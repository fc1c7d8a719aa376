package dev.freshet.storage.folder;

import dev.freshet.storage.disk.CheckpointFile;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.log.LogId;
import dev.freshet.storage.log.LogMarks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The four files in which a data folder keeps the marks of its logs. The folder's lock guards it.
 */
public final class FolderCheckpoints {
  private enum Kind {
    RECOVERY_POINT("recovery-point-offset-checkpoint"),
    START_OFFSET("log-start-offset-checkpoint"),
    HIGH_WATERMARK("replication-offset-checkpoint"),
    CLEANED_OFFSET("cleaner-offset-checkpoint");

    private final String fileName;

    Kind(String fileName) {
      this.fileName = fileName;
    }

    long of(LogMarks marks) {
      return switch (this) {
        case RECOVERY_POINT -> marks.recoveryPoint();
        case START_OFFSET -> marks.startOffset();
        case HIGH_WATERMARK -> marks.highWatermark();
        case CLEANED_OFFSET -> marks.cleanedOffset();
      };
    }
  }

  private final Disk disk;
  private final Path folder;

  /** What each file is known to hold, by "topic partition". */
  private final Map<Kind, Map<String, Long>> stored = new EnumMap<>(Kind.class);

  private FolderCheckpoints(Disk disk, Path folder) {
    this.disk = disk;
    this.folder = folder;
  }

  public static FolderCheckpoints read(Disk disk, Path folder) throws IOException, FolderException {
    FolderCheckpoints checkpoints = new FolderCheckpoints(disk, folder);
    for (Kind kind : Kind.values()) {
      Path file = folder.resolve(kind.fileName);
      if (disk.exists(file)) {
        Map<String, Long> offsets = CheckpointFile.read(disk, file);
        if (offsets == null) {
          String effect =
              kind == Kind.START_OFFSET
                  ? "; records that were deleted by request may then return"
                  : "";
          throw new FolderException(file + " is damaged. Delete it and start again" + effect + ".");
        }
        checkpoints.stored.put(kind, offsets);
      }
    }
    return checkpoints;
  }

  /** The marks that are stored under a log's name. */
  public LogMarks marksOf(LogId id) {
    return new LogMarks(
        offset(Kind.RECOVERY_POINT, id),
        offset(Kind.START_OFFSET, id),
        offset(Kind.HIGH_WATERMARK, id),
        offset(Kind.CLEANED_OFFSET, id));
  }

  /** Replaces the files whose content would change. Logs that were never written are left out. */
  public void write(Map<LogId, LogMarks> logs) throws IOException {
    for (Kind kind : Kind.values()) {
      Map<String, Long> offsets = new TreeMap<>();
      logs.forEach(
          (id, marks) -> {
            if (kind.of(marks) > 0) {
              offsets.put(key(id), kind.of(marks));
            }
          });
      if (!offsets.equals(stored.get(kind))) {
        List<String> lines = new ArrayList<>();
        offsets.forEach((key, offset) -> lines.add(key + " " + offset));
        stored.remove(kind); // After a failure the file may hold either version.
        CheckpointFile.write(disk, folder.resolve(kind.fileName), lines);
        stored.put(kind, offsets);
      }
    }
  }

  private long offset(Kind kind, LogId id) {
    return stored.getOrDefault(kind, Map.of()).getOrDefault(key(id), 0L);
  }

  private static String key(LogId id) {
    return id.topic() + " " + id.partition();
  }
}
