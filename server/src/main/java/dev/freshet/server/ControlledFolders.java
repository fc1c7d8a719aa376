package dev.freshet.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.folder.FolderClaim;
import dev.freshet.storage.folder.FolderException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Properties;

/**
 * The mark of data folders that were created with the controls on. The controls can wipe a broker,
 * so they are kept from any other folder. The mark also remembers how far the clock was moved.
 */
final class ControlledFolders {
  private static final String FILE_NAME = "freshet-controls.properties";
  private static final String AHEAD_KEY = "clock.ahead.ms";

  private final Disk disk;
  private final FolderClaim claim;
  private final long storedAheadMs;

  /** Refuses the folders unless each is new or marked. Changes nothing. */
  ControlledFolders(Disk disk, FolderClaim claim) throws FolderException {
    this.disk = disk;
    this.claim = claim;
    long aheadMs = 0;
    for (Path folder : claim.identities().keySet()) {
      aheadMs = Math.max(aheadMs, readMark(folder));
    }
    storedAheadMs = aheadMs;
  }

  long storedAheadMs() {
    return storedAheadMs;
  }

  /** Once the folders are formatted, marks those that are new. */
  void markNew() throws FolderException {
    for (Path folder : claim.identities().keySet()) {
      try {
        if (!disk.exists(folder.resolve(FILE_NAME))) {
          write(folder, storedAheadMs);
        }
      } catch (IOException e) {
        throw new FolderException("Cannot write " + folder.resolve(FILE_NAME) + ": " + e);
      }
    }
  }

  void storeAheadMs(long aheadMs) throws IOException {
    for (Path folder : claim.identities().keySet()) {
      write(folder, aheadMs);
    }
  }

  private long readMark(Path folder) throws FolderException {
    Path file = folder.resolve(FILE_NAME);
    if (!disk.exists(file)) {
      throw new FolderException(
          "The data folder "
              + folder
              + " was created without freshet.controls=true, and the controls could wipe it."
              + " Set freshet.controls=false, or use an empty folder.");
    }
    try {
      Properties values = new Properties();
      values.load(new ByteArrayInputStream(disk.readAll(file)));
      return Long.parseLong(values.getProperty(AHEAD_KEY, "").strip());
    } catch (IOException | IllegalArgumentException e) {
      throw new FolderException(
          "Cannot read " + AHEAD_KEY + " from " + file + ". Set log.dirs to an empty folder.");
    }
  }

  private void write(Path folder, long aheadMs) throws IOException {
    String text =
        "# This is test data: the controls may wipe it.\n" + AHEAD_KEY + "=" + aheadMs + "\n";
    disk.replace(folder.resolve(FILE_NAME), ByteBuffer.wrap(text.getBytes(UTF_8)));
  }
}
