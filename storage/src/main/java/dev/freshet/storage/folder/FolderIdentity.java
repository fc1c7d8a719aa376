package dev.freshet.storage.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.storage.disk.Disk;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** A data folder's {@code meta.properties}: whose data it holds, and in which format. */
public record FolderIdentity(String clusterId, int nodeId, String directoryId) {
  /** Rises with any change to stored data that an earlier release would misread. */
  public static final int FORMAT_VERSION = 1;

  private static final String FILE_NAME = "meta.properties";
  private static final String FORMAT_KEY = "freshet.format.version";

  /** The identity of a folder, or null if it has none yet. */
  static @Nullable FolderIdentity read(Disk disk, Path folder) throws IOException, FolderException {
    Path file = folder.resolve(FILE_NAME);
    if (!disk.exists(file)) {
      return null;
    }
    try {
      Properties values = new Properties();
      values.load(new ByteArrayInputStream(disk.readAll(file)));
      if (values.containsKey("version") && !values.containsKey(FORMAT_KEY)) {
        throw new FolderException(
            "The data folder "
                + folder
                + " was written by Apache Kafka, and Freshet cannot open it. Set log.dirs to another folder.");
      }
      int format = Integer.parseInt(required(values, FORMAT_KEY));
      if (format > FORMAT_VERSION) {
        throw new FolderException(
            "The data folder "
                + folder
                + " is of format "
                + format
                + ", newer than this release's "
                + FORMAT_VERSION
                + ". Upgrade Freshet or set log.dirs to another folder.");
      }
      return new FolderIdentity(
          required(values, "cluster.id"),
          Integer.parseInt(required(values, "node.id")),
          required(values, "directory.id"));
    } catch (IllegalArgumentException e) {
      throw new FolderException(
          file + " is damaged. Restore it from a backup or set log.dirs to another folder.");
    }
  }

  private static String required(Properties values, String key) {
    String value = values.getProperty(key);
    if (value == null) {
      throw new IllegalArgumentException(key);
    }
    return value.strip();
  }

  void write(Disk disk, Path folder) throws IOException {
    String text =
        String.join(
            "\n",
            "version=1",
            FORMAT_KEY + "=" + FORMAT_VERSION,
            "cluster.id=" + clusterId,
            "node.id=" + nodeId,
            "directory.id=" + directoryId,
            "");
    disk.replace(folder.resolve(FILE_NAME), ByteBuffer.wrap(text.getBytes(UTF_8)));
  }
}
