package dev.freshet.storage.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Kafka's text checkpoints: a version line, a count, then that many lines of fields. */
public final class CheckpointFile {
  private static final String VERSION = "0";

  private CheckpointFile() {}

  public static void write(Disk disk, Path file, List<String> lines) throws IOException {
    StringBuilder text = new StringBuilder(VERSION).append('\n').append(lines.size()).append('\n');
    for (String line : lines) {
      text.append(line).append('\n');
    }
    disk.replace(file, ByteBuffer.wrap(text.toString().getBytes(UTF_8)));
  }

  /**
   * Reads each line's last field as an offset, keyed by what stands before it.
   *
   * @return null if the file is not a whole checkpoint
   */
  public static @Nullable Map<String, Long> read(Disk disk, Path file) throws IOException {
    List<String> lines = new String(disk.readAll(file), UTF_8).lines().toList();
    if (lines.size() < 2
        || !lines.get(0).equals(VERSION)
        || !lines.get(1).equals(Integer.toString(lines.size() - 2))) {
      return null;
    }
    Map<String, Long> offsets = new LinkedHashMap<>();
    for (String line : lines.subList(2, lines.size())) {
      int space = line.lastIndexOf(' ');
      try {
        offsets.put(line.substring(0, space), Long.parseLong(line.substring(space + 1)));
      } catch (NumberFormatException | IndexOutOfBoundsException e) {
        return null;
      }
    }
    return offsets;
  }
}
