package dev.freshet.storage.disk;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the number of open files by closing those that are idle. Files under a lease stay open, so
 * the limit can be passed while {@link #isSaturated}. The set is guarded by this object's monitor,
 * which is never held during I/O.
 */
public final class OpenFiles {
  private final Disk disk;
  private final IntSupplier findLimit;
  private final Set<SharedFile> open = new LinkedHashSet<>();
  private volatile int count;
  private volatile int limit;
  private volatile boolean limitFound;

  public OpenFiles(Disk disk, int limit) {
    this(disk, limit, () -> limit);
  }

  /** For a limit that is slow to find: it is asked for once a safe first one has been passed. */
  public OpenFiles(Disk disk, int firstLimit, IntSupplier findLimit) {
    this.disk = disk;
    this.limit = firstLimit;
    this.findLimit = findLimit;
  }

  public Disk disk() {
    return disk;
  }

  /** A handle to a file, which is not opened until it is leased. */
  public SharedFile file(Path path) {
    return new SharedFile(this, path);
  }

  /** Whether leases keep more files open than the limit, so that no long one should be taken. */
  public boolean isSaturated() {
    if (count > limit) {
      trim();
    }
    return count > limit;
  }

  /** Closes the files that nobody has used since the last call. */
  public void closeUnused() {
    for (int looks = count; looks > 0; looks--) {
      closeOldestIfUnused();
    }
  }

  synchronized void opened(SharedFile file) {
    open.add(file);
    count = open.size();
  }

  synchronized void closed(SharedFile file) {
    open.remove(file);
    count = open.size();
  }

  /** Closes idle files, oldest first, passing once over each that was used since the last look. */
  void trim() {
    if (count > limit && !limitFound) {
      limit = findLimit.getAsInt();
      limitFound = true;
    }
    for (int looks = 2 * count; looks > 0 && count > limit; looks--) {
      closeOldestIfUnused();
    }
  }

  private void closeOldestIfUnused() {
    SharedFile candidate = rotate();
    if (candidate != null && !candidate.takeUsedMark()) {
      candidate.closeIfIdle();
    }
  }

  private synchronized @Nullable SharedFile rotate() {
    if (open.isEmpty()) {
      return null;
    }
    SharedFile oldest = open.iterator().next();
    open.remove(oldest);
    open.add(oldest);
    return oldest;
  }
}
