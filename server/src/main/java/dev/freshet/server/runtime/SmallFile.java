package dev.freshet.server.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Reads a file of keys, certificates or passwords that a setting names. */
public final class SmallFile {
  private static final int MAX_BYTES = 4 << 20;

  private SmallFile() {}

  /** An exception's message says what is wrong and what to do, and does not repeat the path. */
  public static byte[] read(String location) throws IOException {
    try {
      Path file = Path.of(location);
      if (!Files.isRegularFile(file)) {
        throw new IOException("there is no such file. Check the path");
      }
      try (InputStream in = Files.newInputStream(file)) {
        byte[] bytes = in.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
          throw new IOException("it is larger than 4 MiB. Check the path");
        }
        return bytes;
      }
    } catch (AccessDeniedException e) {
      throw new IOException("permission is denied. Let this user read it", e);
    } catch (InvalidPathException e) {
      throw new IOException("it is no path", e);
    }
  }
}
