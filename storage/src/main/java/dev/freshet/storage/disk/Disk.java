package dev.freshet.storage.disk;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Every file operation that Freshet's data depends on. Written bytes survive a power cut only after
 * {@link DiskFile#sync}; created, renamed and deleted names only after {@link #syncDirectory}.
 */
public interface Disk {
  /** Opens a file for reading and writing; throws {@code NoSuchFileException} if it is missing. */
  DiskFile open(Path file) throws IOException;

  /** Opens a new, empty file for reading and writing, emptying any that has the name. */
  DiskFile create(Path file) throws IOException;

  boolean exists(Path path);

  boolean isWritableDirectory(Path path);

  /** When a file was last written, in milliseconds since the epoch. */
  long modifiedMs(Path file) throws IOException;

  /** The names in a directory, in no particular order. */
  List<String> list(Path directory) throws IOException;

  /** Creates one directory, whose parent must exist. */
  void createDirectory(Path directory) throws IOException;

  /** Renames atomically, replacing any file at the target. */
  void rename(Path from, Path to) throws IOException;

  /** Deletes a file or an empty directory, if it exists. Open handles stay usable. */
  void delete(Path path) throws IOException;

  void syncDirectory(Path directory) throws IOException;

  /** The space that is left for this process on the file system of a directory. */
  long usableBytes(Path directory) throws IOException;

  /** The size of the file system of a directory. */
  long totalBytes(Path directory) throws IOException;

  /** Locks a file, creating it if needed, until the result is closed; empty if it is taken. */
  Optional<Closeable> tryLock(Path file) throws IOException;

  /** The whole content of a small file. */
  default byte[] readAll(Path file) throws IOException {
    try (DiskFile source = open(file)) {
      byte[] content = new byte[Math.toIntExact(source.size())];
      source.read(ByteBuffer.wrap(content), 0);
      return content;
    }
  }

  /** Replaces a small file so that a power cut leaves the old content or the new, whole. */
  default void replace(Path file, ByteBuffer content) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".tmp");
    try (DiskFile target = create(draft)) {
      target.write(content, 0);
      target.sync(); // Otherwise a power cut can leave the new name on an empty file.
    }
    rename(draft, file);
    syncDirectory(requireNonNull(file.getParent()));
  }
}
