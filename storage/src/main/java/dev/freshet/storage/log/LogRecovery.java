package dev.freshet.storage.log;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskFile;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.segment.AbortedTransaction;
import dev.freshet.storage.segment.BatchCursor;
import dev.freshet.storage.segment.DamagedLogException;
import dev.freshet.storage.segment.Segment;
import dev.freshet.storage.segment.SegmentFile;
import dev.freshet.storage.segment.SegmentSwap;
import dev.freshet.storage.segment.SetAside;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens the directory of a log after a stop of any kind. What lies below the recovery point is
 * trusted and not read. What lies above is verified batch by batch, and the log ends before the
 * first that fails; the bytes after it are set aside. Whatever survives is synced before it is
 * shown.
 */
final class LogRecovery {
  private static final Logger LOG = LoggerFactory.getLogger(LogRecovery.class);

  private final OpenFiles files;
  private final Disk disk;
  private final Path directory;
  private final LogConfig config;
  private final ProducerBudget budget;
  private final long nowMs;

  private final List<Segment> segments = new ArrayList<>();
  private final Snapshots snapshots = new Snapshots();
  private Producers producers = new Producers();
  private LeaderEpochs epochs = LeaderEpochs.NONE;
  private long nextOffset;

  LogRecovery(LogHome home, Path directory, LogConfig config, long nowMs) {
    this.files = home.files();
    this.budget = home.producerBudget();
    this.disk = files.disk();
    this.directory = directory;
    this.config = config;
    this.nowMs = nowMs;
  }

  LogContents run(LogMarks marks) throws IOException {
    try {
      return recover(marks);
    } finally {
      budget.endRecovery(producers);
    }
  }

  private LogContents recover(LogMarks marks) throws IOException {
    List<String> names = SegmentSwap.finishOrForget(disk, directory);
    for (long baseOffset : SegmentFile.LOG.offsetsIn(names)) {
      segments.add(new Segment(files, directory, baseOffset, ""));
    }
    long snapshotOffset = loadSnapshot(names, marks);
    long recoveryPoint = Math.max(snapshotOffset, marks.recoveryPoint());
    if (segments.isEmpty() && recoveryPoint == 0) {
      deleteOrphanedIndexes(names);
      return LogContents.empty(LogMarks.NONE);
    }
    if (segments.isEmpty() || (recoveryPoint > 0 && segments.get(0).baseOffset() > recoveryPoint)) {
      throw new DamagedLogException(directory + " lacks the segment of offset " + recoveryPoint);
    }
    List<Segment> trusted =
        segments.subList(0, new Segments(segments).below(recoveryPoint).size() + 1);
    AbortRecovery.restore(trusted, recoveryPoint, names);
    int current = adoptTrusted(recoveryPoint, names);
    AbortRecovery.cutTail(segments.get(current), recoveryPoint, names);
    restoreState(snapshotOffset, recoveryPoint, current);
    verifyFrom(current, names);
    producers.locateTransactions(new Segments(segments));
    deleteOrphanedIndexes(names);
    if (nextOffset > recoveryPoint
        || !segments.get(current).equals(active())
        || active().writtenBytes() == 0) {
      disk.syncDirectory(directory);
    }
    warnOfMissingFront(marks.startOffset());
    long startOffset =
        Math.min(nextOffset, Math.max(marks.startOffset(), segments.get(0).baseOffset()));
    return new LogContents(
        new Segments(segments),
        new LogEnd(nextOffset, active(), active().writtenBytes(), 0),
        new LogMarks(
            recoveryPoint,
            startOffset,
            config.replicated()
                ? Math.min(nextOffset, Math.max(startOffset, marks.highWatermark()))
                : nextOffset,
            Math.min(marks.cleanedOffset(), recoveryPoint)),
        producers,
        epochs,
        snapshots);
  }

  private void warnOfMissingFront(long storedStartOffset) {
    if (baseOffset(0) > storedStartOffset) {
      LOG.warn(
          "{} has no segment for offsets {} to {}. Unless retention deleted them just before a crash, they are lost",
          directory,
          storedStartOffset,
          baseOffset(0) - 1);
    }
  }

  /** The header of the first batch in the active segment, if there is one. */
  @Nullable RecordBatch firstBatchOfActiveSegment() throws IOException {
    if (segments.isEmpty()) {
      return null;
    }
    try (BatchCursor cursor = new BatchCursor(active().logFile(), 0, active().writtenBytes())) {
      return cursor.next();
    }
  }

  void abandon() {
    segments.forEach(Segment::retire);
  }

  /**
   * Loads the newest whole snapshot, deletes those that are not needed, and returns its offset, or
   * 0.
   */
  private long loadSnapshot(List<String> names, LogMarks marks) throws IOException {
    long loaded = 0;
    for (long offset : SegmentFile.PRODUCER_SNAPSHOT.offsetsIn(names).descendingSet()) {
      Path file = SegmentFile.PRODUCER_SNAPSHOT.in(directory, offset);
      Producers found = loaded == 0 ? budget.restore(disk.readAll(file)) : null;
      if (found == null && config.replicated() && snapshots.count() == 1) {
        snapshots.add(offset);
      } else if (found == null) {
        disk.delete(file);
      } else {
        snapshots.add(offset);
        producers = found;
        loaded = offset;
        if (offset > marks.recoveryPoint()) {
          makeDurable(file); // A killed process may have left it unsynced, and the older ones go.
        }
      }
    }
    return loaded;
  }

  private void makeDurable(Path file) throws IOException {
    try (DiskFile open = disk.open(file)) {
      open.sync();
    }
    disk.syncDirectory(directory);
  }

  /** Takes over what lies below the recovery point; returns the index of the segment it is in. */
  private int adoptTrusted(long recoveryPoint, List<String> names) throws IOException {
    Set<Long> indexed = SegmentFile.OFFSET_INDEX.offsetsIn(names);
    indexed.retainAll(SegmentFile.TIME_INDEX.offsetsIn(names));
    int current = 0;
    for (; current + 1 < segments.size() && baseOffset(current + 1) <= recoveryPoint; current++) {
      segments.get(current).adoptSealed(baseOffset(current + 1));
      if (!indexed.contains(baseOffset(current))) {
        segments.get(current).ensureLoaded();
      }
    }
    Segment segment = segments.get(current);
    nextOffset = segment.adoptBelow(recoveryPoint, config.indexIntervalBytes());
    if (nextOffset < recoveryPoint) {
      throw new DamagedLogException(
          segment.logFile().path(),
          segment.writtenBytes(),
          "it ends at offset " + nextOffset + " but was synced up to " + recoveryPoint);
    }
    return current;
  }

  /**
   * Brings producers and epochs to the recovery point, from batch headers if their files are lost.
   */
  private void restoreState(long snapshotOffset, long recoveryPoint, int current)
      throws IOException {
    LeaderEpochs stored = LeaderEpochs.read(disk, directory, recoveryPoint);
    epochs = stored == null ? LeaderEpochs.NONE : stored;
    long from = stored == null ? 0 : snapshotOffset;
    if (from == recoveryPoint) {
      return;
    }
    for (Segment segment : new Segments(segments.subList(0, current + 1)).from(from)) {
      try (BatchCursor cursor = segment.cursorNear(from, segment.sizeBytes())) {
        for (RecordBatch header = cursor.seek(from); header != null; header = cursor.next()) {
          epochs = epochs.with(header);
          if (header.baseOffset() >= snapshotOffset) {
            producers.replay(header, cursor, nowMs, config.rememberedBatches());
            budget.noteRecovery(producers);
          }
        }
      }
    }
  }

  private void verifyFrom(int first, List<String> names) throws IOException {
    for (int index = first; index < segments.size(); index++) {
      Segment segment = segments.get(index);
      boolean last = index == segments.size() - 1;
      if (index > first) {
        segment.adoptBelow(segment.baseOffset(), config.indexIntervalBytes());
        AbortRecovery.cutTail(segment, segment.baseOffset(), names);
      }
      int trustedBytes = segment.writtenBytes();
      String fault = verify(segment, last ? Long.MAX_VALUE : baseOffset(index + 1));
      if (fault != null) {
        cutAfter(index, fault);
      }
      if (fault != null || segment.writtenBytes() > trustedBytes) {
        segment.syncLog();
      }
      if (fault == null && !last) {
        segment.completeIndexes();
        segment.seal();
      }
    }
  }

  /** Takes over the sound batches of a segment, and says what is wrong with the rest. */
  private @Nullable String verify(Segment segment, long nextBaseOffset) throws IOException {
    boolean sealed = nextBaseOffset != Long.MAX_VALUE;
    try (BatchCursor cursor =
        new BatchCursor(segment.logFile(), segment.writtenBytes(), segment.fileBytes())) {
      while (nextOffset < nextBaseOffset && cursor.next() != null) {
        RecordBatch batch = cursor.batch();
        // The checksum covers neither offset nor epoch. Only compaction leaves gaps, when sealed.
        if (batch.baseOffset() < nextOffset
            || (batch.baseOffset() > nextOffset && !sealed)
            || batch.baseOffset() >= nextBaseOffset - batch.lastOffsetDelta()
            || batch.leaderEpoch() < epochs.latest()) {
          throw cursor.damaged("a batch has an offset or epoch that does not follow");
        }
        segment.adoptNext(batch, config.indexIntervalBytes());
        if (segment.areIndexesDue()) {
          segment.writeIndexes();
        }
        AbortedTransaction aborted =
            producers.add(
                batch, LogEnd.unlocated(batch.baseOffset()), nowMs, config.rememberedBatches());
        budget.noteRecovery(producers);
        if (aborted != null) {
          segment.aborts().add(aborted);
        }
        epochs = epochs.with(batch);
        nextOffset = batch.lastOffset() + 1;
      }
    } catch (DamagedLogException e) {
      return e.getMessage();
    }
    return sealed && nextOffset < nextBaseOffset
        ? segment.logFile().path() + " ends before the next segment begins"
        : null;
  }

  /** Ends the log inside a segment. Later ones go first, or a crash here would leave a hole. */
  private void cutAfter(int index, String fault) throws IOException {
    List<Path> keptAs = new ArrayList<>();
    while (segments.size() > index + 1) {
      Segment later = active();
      SetAside.copy(later.logFile(), 0, later.fileBytes(), later.baseOffset(), disk)
          .ifPresent(keptAs::add);
      later.delete();
      segments.remove(segments.size() - 1);
    }
    disk.syncDirectory(directory);
    Segment segment = active();
    SetAside.copy(segment.logFile(), segment.writtenBytes(), segment.fileBytes(), nextOffset, disk)
        .ifPresent(keptAs::add);
    segment.cutTail();
    LOG.warn(
        "Offsets from {} on were cut from {}, as a crash leaves unfinished writes: {}. The cut bytes are kept in {}",
        nextOffset,
        directory.getFileName(),
        fault,
        keptAs);
  }

  private void deleteOrphanedIndexes(List<String> names) throws IOException {
    Set<Long> logs = SegmentFile.LOG.offsetsIn(names);
    List<Path> orphans = new ArrayList<>();
    for (SegmentFile kind :
        List.of(SegmentFile.OFFSET_INDEX, SegmentFile.TIME_INDEX, SegmentFile.ABORT_INDEX)) {
      for (long offset : kind.offsetsIn(names)) {
        if (!logs.contains(offset)) {
          orphans.add(kind.in(directory, offset));
        }
      }
    }
    if (!orphans.isEmpty()) {
      disk.syncDirectory(directory); // Their segment must not come back without them.
    }
    for (Path orphan : orphans) {
      disk.delete(orphan);
    }
  }

  private long baseOffset(int index) {
    return segments.get(index).baseOffset();
  }

  private Segment active() {
    return segments.get(segments.size() - 1);
  }
}
