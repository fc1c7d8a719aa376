package dev.freshet.storage.log;

import static java.util.Objects.requireNonNull;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.SharedFile;
import dev.freshet.storage.segment.BatchCursor;
import dev.freshet.storage.segment.Segment;
import dev.freshet.storage.segment.SegmentFile;
import dev.freshet.storage.segment.SegmentSwap;
import dev.freshet.storage.segment.SetAside;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Removes the end of a closed log from its files, after which recovery opens what is left. A crash
 * at any step leaves a sound log that ends somewhere between the old end and the new.
 */
public final class TailCut implements AutoCloseable {
  private final Log log;
  private final Segment last;
  private final int position;
  private final long endOffset;

  private TailCut(Log log, Segment last, int position, long endOffset) {
    this.log = log;
    this.last = last;
    this.position = position;
    this.endOffset = endOffset;
  }

  /** Closes a log, and finds the first batch that reaches an offset, which is above its start. */
  public static TailCut at(Log log, long offset) throws IOException {
    log.close();
    // Closing may have interrupted a compaction, so only the directory knows the segments.
    List<String> names = SegmentSwap.finishOrForget(log.disk(), log.directory());
    long baseOffset = requireNonNull(SegmentFile.LOG.offsetsIn(names).lower(offset));
    Segment last = new Segment(log.home().files(), log.directory(), baseOffset, "");
    long endOffset = baseOffset;
    int position = 0;
    // Where the high watermark lies is known, and a cut is nearly always just above it.
    LogEnd committed = log.highWatermark();
    Segment active = log.segments().active();
    if (committed.offset() <= offset
        && committed.segment() == active
        && active.baseOffset() == baseOffset) {
      endOffset = committed.offset();
      position = committed.position();
    }
    try (BatchCursor cursor = new BatchCursor(last.logFile(), position, last.fileBytes())) {
      RecordBatch header;
      while (endOffset < offset
          && (header = cursor.next()) != null
          && header.lastOffset() < offset) {
        endOffset = header.lastOffset() + 1;
        position += header.sizeBytes();
      }
    } catch (IOException e) {
      last.retire();
      throw e;
    }
    return new TailCut(log, last, position, endOffset);
  }

  /** The marks of what will be left. They must be stored before {@link #cut}. */
  public LogMarks marks() {
    LogMarks old = log.marks();
    return new LogMarks(
        Math.min(old.recoveryPoint(), endOffset),
        Math.min(old.startOffset(), endOffset),
        Math.min(old.highWatermark(), endOffset),
        Math.min(old.cleanedOffset(), endOffset));
  }

  public void cut() throws IOException {
    Disk disk = log.disk();
    Path directory = log.directory();
    List<String> names = disk.list(directory);
    // Producers cannot be brought forward from a snapshot over records that cleanup has changed.
    long unchangedFrom = Math.max(log.marks().startOffset(), log.marks().cleanedOffset());
    for (long offset : SegmentFile.PRODUCER_SNAPSHOT.offsetsIn(names)) {
      if (offset > endOffset || (offset < unchangedFrom && offset < marks().recoveryPoint())) {
        disk.delete(SegmentFile.PRODUCER_SNAPSHOT.in(directory, offset));
      }
    }
    disk.syncDirectory(directory); // A snapshot would vouch for records that are gone.
    for (long offset :
        SegmentFile.LOG.offsetsIn(names).tailSet(last.baseOffset(), false).descendingSet()) {
      disk.delete(SegmentFile.LOG.in(directory, offset));
    }
    disk.syncDirectory(directory);
    if (isStillBeingSent()) {
      replaceByCopy(disk, directory);
    } else {
      try (SharedFile.Lease lease = last.logFile().lease()) {
        lease.file().truncate(position);
        lease.file().sync();
      }
    }
  }

  private boolean isStillBeingSent() {
    return log.segments().from(last.baseOffset()).get(0).logFile().isOpen();
  }

  /** An answer on its way out would otherwise go on with whatever is appended after the cut. */
  private void replaceByCopy(Disk disk, Path directory) throws IOException {
    Path file = last.logFile().path();
    Path draft = file.resolveSibling(file.getFileName() + SegmentSwap.DRAFT);
    SetAside.copyTo(draft, last.logFile(), 0, position, disk);
    disk.rename(draft, file);
    disk.syncDirectory(directory);
  }

  /** Closes the one file that it opened. */
  @Override
  public void close() {
    last.retire();
  }
}
