package dev.freshet.storage.segment;

import static java.util.Objects.requireNonNull;

import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskFile;
import dev.freshet.storage.disk.SharedFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;

/** Keeps bytes that are about to be cut from a segment, in a file that the broker never reads. */
public final class SetAside {
  private static final int STEP_BYTES = 128 * 1024;

  private SetAside() {}

  /**
   * Copies a range, durably, to {@code <first offset>.<n>.cut} beside the segment.
   *
   * @return the copy; empty if the range is
   */
  public static Optional<Path> copy(
      SharedFile segment, int fromPosition, int endPosition, long firstOffset, Disk disk)
      throws IOException {
    if (fromPosition >= endPosition) {
      return Optional.empty();
    }
    Path target;
    int number = 0;
    do {
      target =
          segment.path().resolveSibling(SegmentFile.digits(firstOffset) + "." + ++number + ".cut");
    } while (disk.exists(target));
    copyTo(target, segment, fromPosition, endPosition, disk);
    disk.syncDirectory(requireNonNull(target.getParent()));
    return Optional.of(target);
  }

  /** Copies a range to a new file, and syncs that but not its name. */
  public static void copyTo(
      Path target, SharedFile segment, int fromPosition, int endPosition, Disk disk)
      throws IOException {
    try (SharedFile.Lease source = segment.lease();
        DiskFile copy = disk.create(target)) {
      ByteBuffer step = ByteBuffer.allocate(Math.min(STEP_BYTES, endPosition - fromPosition));
      for (int at = fromPosition; at < endPosition; at += step.limit()) {
        source.file().read(step.clear().limit(Math.min(step.capacity(), endPosition - at)), at);
        copy.write(step.flip(), at - fromPosition);
      }
      copy.sync();
    } catch (IOException e) {
      disk.delete(target);
      throw e;
    }
  }
}
