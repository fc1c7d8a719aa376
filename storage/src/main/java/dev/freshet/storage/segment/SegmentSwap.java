package dev.freshet.storage.segment;

import dev.freshet.storage.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Replaces a run of segments by one, so that a crash at any point leaves the run or its
 * replacement. The new segment is written under {@code .cleaned} names. Renaming its log file to
 * {@code <base offset>.<end offset>.swap} commits the swap, which a restart then finishes.
 */
public final class SegmentSwap {
  /** The suffix of the files of a replacement that is still being written. */
  public static final String DRAFT = ".cleaned";

  private static final String COMMITTED = ".swap";

  private SegmentSwap() {}

  /** Makes a finished draft the truth about the offsets from its base up to an end. */
  public static void commit(Disk disk, Path directory, Segment draft, long endOffset)
      throws IOException {
    String name = SegmentFile.digits(draft.baseOffset()) + "." + SegmentFile.digits(endOffset);
    draft.logFile().renameTo(directory.resolve(name + COMMITTED));
    disk.syncDirectory(directory);
  }

  /** Deletes the run that a committed segment replaces, and gives that segment its names. */
  public static void finish(Disk disk, Path directory, Segment committed, List<Segment> run)
      throws IOException {
    for (Segment replaced : run) {
      replaced.delete();
    }
    long baseOffset = committed.baseOffset();
    committed.indexFiles().get(0).renameTo(SegmentFile.OFFSET_INDEX.in(directory, baseOffset));
    committed.indexFiles().get(1).renameTo(SegmentFile.TIME_INDEX.in(directory, baseOffset));
    committed.aborts().renameTo(SegmentFile.ABORT_INDEX.in(directory, baseOffset));
    disk.syncDirectory(directory); // The mark of the swap must outlive all that it replaces.
    committed.logFile().renameTo(SegmentFile.LOG.in(directory, baseOffset));
    disk.syncDirectory(directory);
  }

  /** After a restart: finishes a committed swap, deletes drafts, and lists the directory. */
  public static List<String> finishOrForget(Disk disk, Path directory) throws IOException {
    List<String> names = disk.list(directory);
    boolean changed = false;
    for (String name : names) {
      if (name.endsWith(DRAFT)) {
        disk.delete(directory.resolve(name));
      } else if (isCommitted(name)) {
        finishAfterRestart(disk, directory, name, names);
        changed = true;
      }
    }
    return changed ? disk.list(directory) : names;
  }

  /** Whether a file holds a replacement that has not got its final name. */
  public static boolean isCommitted(String name) {
    return name.endsWith(COMMITTED)
        && SegmentFile.offsetOf(name).isPresent()
        && SegmentFile.offsetOf(name.substring(name.indexOf('.') + 1)).isPresent();
  }

  private static void finishAfterRestart(Disk disk, Path directory, String swap, List<String> names)
      throws IOException {
    long baseOffset = SegmentFile.offsetOf(swap).orElseThrow();
    long endOffset = SegmentFile.offsetOf(swap.substring(swap.indexOf('.') + 1)).orElseThrow();
    disk.syncDirectory(directory); // A killed process may have left the mark unsynced.
    for (SegmentFile kind :
        List.of(
            SegmentFile.LOG,
            SegmentFile.OFFSET_INDEX,
            SegmentFile.TIME_INDEX,
            SegmentFile.ABORT_INDEX)) {
      for (long offset : kind.offsetsIn(names).subSet(baseOffset, endOffset)) {
        disk.delete(kind.in(directory, offset));
      }
    }
    disk.syncDirectory(directory);
    disk.rename(directory.resolve(swap), SegmentFile.LOG.in(directory, baseOffset));
    disk.syncDirectory(directory);
  }
}
