package dev.freshet.server.metadata.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.storage.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * The mark that a broker leaves once all its logs are synced. It names the epoch of that life, so
 * it says nothing about a later one and need never be removed.
 */
public final class CleanStop {
  private static final String FILE = "clean-stop";

  private CleanStop() {}

  /**
   * The epoch in which the broker last stopped cleanly; one that no broker has if that is unknown.
   */
  public static long read(Disk disk, Path folder) {
    try {
      return Long.parseLong(new String(disk.readAll(folder.resolve(FILE)), UTF_8).strip());
    } catch (IOException | NumberFormatException e) {
      return BrokerLifecycle.NO_EPOCH;
    }
  }

  public static void write(Disk disk, Path folder, long epoch) throws IOException {
    disk.replace(folder.resolve(FILE), ByteBuffer.wrap((epoch + "\n").getBytes(UTF_8)));
  }
}
