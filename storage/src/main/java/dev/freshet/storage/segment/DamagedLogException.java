package dev.freshet.storage.segment;

import java.io.IOException;
import java.nio.file.Path;

/** A file does not hold what was written to it. */
public final class DamagedLogException extends IOException {
  public DamagedLogException(Path file, long position, String fault) {
    super(file + " is damaged at position " + position + ": " + fault);
  }

  public DamagedLogException(String message) {
    super(message);
  }
}
