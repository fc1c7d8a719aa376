package dev.freshet.storage.disk;

import java.io.IOException;
import java.nio.file.Path;

/** A file was deleted or replaced after a reader chose it. The reader should look again. */
public final class RetiredFileException extends IOException {
  RetiredFileException(Path file) {
    super(file + " is no longer part of its log");
  }
}
