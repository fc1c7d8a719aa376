package dev.freshet.storage.folder;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;

/** A data folder cannot be used. The message is one line that says why, and what to do. */
public final class FolderException extends Exception {
  public FolderException(String message) {
    super(message);
  }

  public FolderException(Path folder, IOException cause) {
    super(
        "Cannot use the data folder "
            + folder
            + ": "
            + reason(cause)
            + ". Mend that or set log.dirs.",
        cause);
  }

  private static String reason(IOException cause) {
    return cause instanceof AccessDeniedException denied
        ? "no permission for " + denied.getFile()
        : String.valueOf(cause.getMessage());
  }
}
