package dev.freshet.storage.disk;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps records from filling a file system, so that metadata, checkpoints and deletion still work.
 * Writers draw on an allowance, and the disk is asked only when that runs out. Safe for any thread.
 */
public final class FreeSpace {
  /** Small enough to notice soon when another program is filling the disk. */
  private static final long MAX_ALLOWANCE_BYTES = 16 * 1024 * 1024;

  private final Disk disk;
  private final Path folder;
  private final long reserveBytes;
  private final AtomicLong allowanceBytes = new AtomicLong();

  public FreeSpace(Disk disk, Path folder, long reserveBytes) {
    this.disk = disk;
    this.folder = folder;
    this.reserveBytes = reserveBytes;
  }

  /** Takes space if that needs no I/O. */
  public boolean tryTake(long sizeBytes) {
    return allowanceBytes.addAndGet(-sizeBytes) >= 0;
  }

  /**
   * Takes space, or throws {@link DiskFullException}.
   *
   * @param essential whether the write may use half of the reserve, as committed offsets and
   *     compaction do, so that consumers go on and space can be won back
   */
  public void take(long sizeBytes, boolean essential) throws IOException {
    if (tryTake(sizeBytes)) {
      return;
    }
    long usableBytes = disk.usableBytes(folder);
    long spareBytes = usableBytes - sizeBytes - reserveBytes;
    allowanceBytes.set(Math.max(0, Math.min(spareBytes, MAX_ALLOWANCE_BYTES)));
    if (spareBytes + (essential ? reserveBytes / 2 : 0) < 0) {
      throw new DiskFullException(folder, usableBytes);
    }
  }
}
