package dev.freshet.testkit.engine;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The folder for the data of all nodes: the caller's, or a temporary one that goes on close. */
record DataRoot(Path path, boolean isThrowaway) implements AutoCloseable {
  static DataRoot at(@Nullable Path chosen) {
    try {
      return chosen == null
          ? new DataRoot(Files.createTempDirectory("freshet-"), true)
          : new DataRoot(chosen.toAbsolutePath(), false);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot make a folder in java.io.tmpdir", e);
    }
  }

  /** A single node has the folder to itself, so that {@code bin/freshet} can open it too. */
  Path of(int nodeId, int nodeCount) {
    return nodeCount == 1 ? path : path.resolve("node-" + nodeId);
  }

  @Override
  public void close() {
    if (isThrowaway) {
      try {
        delete(path);
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot delete " + path, e);
      }
    }
  }

  private static void delete(Path path) throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      try (var children = Files.newDirectoryStream(path)) {
        for (Path child : children) {
          delete(child);
        }
      }
    }
    Files.deleteIfExists(path);
  }
}
