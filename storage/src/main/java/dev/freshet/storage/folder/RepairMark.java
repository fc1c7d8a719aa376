package dev.freshet.storage.folder;

import dev.freshet.storage.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** The empty file by which a repair says that a replica lacks records that others may hold. */
public final class RepairMark {
  private static final String FILE = "repaired";

  private RepairMark() {}

  /** Marks the directory of a log, durably. */
  public static void put(Disk disk, Path directory) throws IOException {
    disk.replace(directory.resolve(FILE), ByteBuffer.allocate(0));
  }

  static boolean isIn(Disk disk, Path directory) {
    return disk.exists(directory.resolve(FILE));
  }

  public static void remove(Disk disk, Path directory) throws IOException {
    disk.delete(directory.resolve(FILE));
    disk.syncDirectory(directory);
  }
}
