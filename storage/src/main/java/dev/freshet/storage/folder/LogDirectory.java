package dev.freshet.storage.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.log.LogId;
import dev.freshet.storage.segment.SegmentFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The directory of one log. Its {@code partition.metadata} is durable before any segment is made,
 * so that records can always be traced to one life of their topic.
 */
public final class LogDirectory {
  /** Stands for the topic id of a directory whose {@code partition.metadata} is lost. */
  private static final String UNKNOWN_TOPIC_ID = "";

  private static final String METADATA_FILE = "partition.metadata";
  private static final String METADATA_PREFIX = "version: 0\ntopic_id: ";
  private static final int TOPIC_ID_LENGTH = 22;
  private static final String TRASH_SUFFIX = "-delete";

  private LogDirectory() {}

  /** Makes a directory, or labels one that exists, durably. */
  public static void create(Disk disk, Path folder, LogId id) throws IOException {
    Path directory = folder.resolve(id.name());
    if (!disk.exists(directory)) {
      disk.createDirectory(directory);
    }
    disk.replace(
        directory.resolve(METADATA_FILE),
        ByteBuffer.wrap((METADATA_PREFIX + id.topicId()).getBytes(UTF_8)));
    disk.syncDirectory(folder);
  }

  /** Whose directory an entry of a data folder is; null if it is not that of a log. */
  public static @Nullable LogId identify(Disk disk, Path folder, String name) throws IOException {
    int partition = partitionOf(name);
    if (partition < 0) {
      return null;
    }
    String topic = name.substring(0, name.lastIndexOf('-'));
    Path file = folder.resolve(name).resolve(METADATA_FILE);
    String text = disk.exists(file) ? new String(disk.readAll(file), UTF_8).strip() : "";
    if (text.startsWith(METADATA_PREFIX)
        && text.length() == METADATA_PREFIX.length() + TOPIC_ID_LENGTH) {
      return new LogId(topic, partition, text.substring(METADATA_PREFIX.length()));
    }
    return holdsSegments(disk, folder, name) ? new LogId(topic, partition, UNKNOWN_TOPIC_ID) : null;
  }

  /** Whether a directory was identified by its name alone. */
  public static boolean isUnlabelled(LogId id) {
    return id.topicId().equals(UNKNOWN_TOPIC_ID);
  }

  static boolean holdsSegments(Disk disk, Path folder, String name) throws IOException {
    Path directory = folder.resolve(name);
    return partitionOf(name) >= 0
        && disk.isWritableDirectory(directory)
        && !SegmentFile.LOG.offsetsIn(disk.list(directory)).isEmpty();
  }

  /** The name of a deleted log's directory until its files are gone. */
  static String trashName(LogId id) {
    return id.topicId() + "-" + id.partition() + TRASH_SUFFIX;
  }

  /** Whether {@link #trashName} could have made a name. Any other directory is someone else's. */
  static boolean isTrash(String name) {
    if (!name.endsWith(TRASH_SUFFIX)) {
      return false;
    }
    String log = name.substring(0, name.length() - TRASH_SUFFIX.length());
    return partitionOf(log) >= 0 && log.lastIndexOf('-') == TOPIC_ID_LENGTH;
  }

  static void deleteSegments(Disk disk, Path directory) throws IOException {
    for (long offset : SegmentFile.LOG.offsetsIn(disk.list(directory))) {
      disk.delete(SegmentFile.LOG.in(directory, offset));
    }
  }

  static void delete(Disk disk, Path directory) throws IOException {
    if (disk.exists(directory)) {
      for (String name : disk.list(directory)) {
        disk.delete(directory.resolve(name));
      }
      disk.delete(directory);
    }
  }

  /** The number that ends a name of the form topic-partition, or -1. */
  private static int partitionOf(String name) {
    int dash = name.lastIndexOf('-');
    try {
      int partition = Integer.parseInt(name.substring(dash + 1));
      return dash > 0 && name.endsWith("-" + partition) ? partition : -1;
    } catch (NumberFormatException notALog) {
      return -1;
    }
  }
}
