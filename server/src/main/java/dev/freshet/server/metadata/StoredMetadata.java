package dev.freshet.server.metadata;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.runtime.StartupException;
import dev.freshet.storage.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/** What a metadata folder holds. Loading it checks every entry and changes nothing. */
public final class StoredMetadata {
  private final LogFile content;
  private final MetadataImage image;
  private final SnapshotSchedule schedule;

  private StoredMetadata(LogFile content, MetadataImage image, SnapshotSchedule schedule) {
    this.content = content;
    this.image = image;
    this.schedule = schedule;
  }

  /**
   * Replays the folder's log. A folder that is missing or has no log gives an empty image.
   *
   * @throws StartupException if the log is unreadable, damaged, or from a newer Freshet
   */
  public static StoredMetadata load(Disk disk, Path folder, BrokerConfig config, String clusterId)
      throws StartupException {
    Path file = folder.resolve(LogFile.NAME);
    try {
      LogFile content = LogFile.read(disk, file);
      var draft = new ImageDraft(MetadataImage.empty(clusterId, config));
      var parts = new EntryParts();
      for (LogFile.Entry entry : content.entries()) {
        for (MetadataRecord record : decode(file, entry, parts)) {
          draft.apply(record);
        }
      }
      int firstBytes = content.entries().isEmpty() ? 0 : content.entries().get(0).payload().limit();
      var schedule = new SnapshotSchedule(firstBytes);
      schedule.count(content.wholeBytes() - firstBytes, draft.partitionsRevisited());
      return new StoredMetadata(content, draft.image(), schedule);
    } catch (IOException e) {
      throw new StartupException("Cannot read " + file + ": " + e, e);
    }
  }

  public static boolean exists(Disk disk, Path folder) {
    return disk.exists(folder.resolve(LogFile.NAME));
  }

  /** Puts a log that a cluster has taken over where no start will read it again. */
  public static void retire(Disk disk, Path folder) throws StartupException {
    try {
      if (exists(disk, folder)) {
        disk.rename(folder.resolve(LogFile.NAME), folder.resolve(LogFile.NAME + ".imported"));
        disk.syncDirectory(folder);
      }
    } catch (IOException e) {
      throw new StartupException("Cannot write the metadata in " + folder + ": " + e, e);
    }
  }

  private static List<MetadataRecord> decode(Path file, LogFile.Entry entry, EntryParts parts)
      throws StartupException {
    try {
      ByteBuffer records = parts.add(entry.payload());
      return records == null ? List.of() : RecordCodec.decode(records);
    } catch (IOException e) {
      throw new StartupException(
          "Cannot read %s at position %d: %s. Run that version of Freshet or a later one."
              .formatted(file, entry.position(), e.getMessage()),
          e);
    }
  }

  public MetadataImage image() {
    return image;
  }

  /** All of it, as a snapshot that a cluster's log can start from. */
  public byte[] snapshot() {
    return RecordCodec.encode(image.snapshot());
  }

  /** The size of an unfinished entry at the end of the log, which the next start sets aside. */
  public int tornTailBytes() {
    return content.tornTail().remaining();
  }

  LogFile content() {
    return content;
  }

  SnapshotSchedule schedule() {
    return schedule;
  }
}
