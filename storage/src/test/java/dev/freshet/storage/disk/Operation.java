package dev.freshet.storage.disk;

import java.nio.file.Path;

/** A call to a {@link SimulatedDisk}. An open file goes by the path under which it was opened. */
public record Operation(Kind kind, Path path, int sizeBytes) {
  /** What a call does. */
  public enum Kind {
    OPEN,
    READ,
    CREATE,
    WRITE,
    TRUNCATE,
    RENAME,
    DELETE,
    SYNC,
    SYNC_DIRECTORY
  }

  public boolean isSync() {
    return kind == Kind.SYNC || kind == Kind.SYNC_DIRECTORY;
  }

  /** Whether it changes content or a name in the page cache. */
  public boolean isChange() {
    return !isSync() && kind != Kind.OPEN && kind != Kind.READ;
  }

  public boolean is(Kind wanted, String pathSuffix) {
    return kind == wanted && path.toString().endsWith(pathSuffix);
  }
}
