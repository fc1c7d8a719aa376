package dev.freshet.storage.log;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.disk.DiskAction;
import dev.freshet.storage.disk.SharedFile;
import dev.freshet.storage.segment.AbortedTransaction;
import dev.freshet.storage.segment.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The write path of a log. {@code lock} guards appends and every change to the segments, and is
 * never held during a sync of records. Of the fields that readers see, {@code end} is written last.
 */
final class LogWriter {
  /** A generous guess at the blocks that the files of a new segment take. */
  private static final int NEW_SEGMENT_BYTES = 32 * 1024;

  private final Log log;
  private final LogSyncer syncer;
  private final Producers producers;
  private final RollPolicy rolling;
  private final ReentrantLock lock = new ReentrantLock();

  private volatile Segments segments;
  private volatile LeaderEpochs epochs;
  private volatile LogEnd end;
  private volatile int currentEpoch;

  /** The offset after the last batch that was copied behind a gap. */
  private volatile long gapEndOffset;

  LogWriter(Log log, LogId id, LogSyncer syncer, LogContents contents) {
    this.log = log;
    this.syncer = syncer;
    producers = contents.producers();
    rolling = new RollPolicy(id);
    segments = contents.segments();
    epochs = contents.epochs();
    end = contents.end();
  }

  /** Takes the age of a recovered active segment from its first batch. */
  void resume(RecordBatch first, long nowMs) {
    rolling.startWith(
        first, first.maxTimestamp() < 0 ? nowMs : Math.min(nowMs, first.maxTimestamp()));
  }

  AppendResult append(RecordBatch batch, Origin origin, int leaderEpoch, long nowMs)
      throws IOException {
    lock.lock();
    try {
      AppendResult refusal = admit(batch, origin, leaderEpoch);
      if (refusal != null) {
        return refusal;
      }
      boolean rolls = needsNewSegment(batch, nowMs);
      // An open transaction holds retention back, so its marker must fit on a nearly full disk.
      boolean essential = log.config().essential() || batch.isControl();
      log.home().freeSpace().take(batch.sizeBytes() + (rolls ? NEW_SEGMENT_BYTES : 0), essential);
      if (rolls) {
        startSegment();
      } else if (segments.active().areIndexesDue()) {
        segments.active().writeIndexes();
      }
      return write(segments.active().logFile().lease(), batch, nowMs);
    } finally {
      lock.unlock();
    }
  }

  @Nullable AppendResult tryAppend(RecordBatch batch, Origin origin, int leaderEpoch, long nowMs)
      throws IOException {
    if (!lock.tryLock()) {
      return null;
    }
    try {
      AppendResult refusal = admit(batch, origin, leaderEpoch);
      if (refusal != null) {
        return refusal;
      }
      if (needsNewSegment(batch, nowMs)
          || segments.active().areIndexesDue()
          || !log.home().freeSpace().tryTake(batch.sizeBytes())) {
        return null;
      }
      SharedFile.Lease lease = segments.active().logFile().leaseIfOpen();
      return lease == null ? null : write(lease, batch, nowMs);
    } finally {
      lock.unlock();
    }
  }

  private @Nullable AppendResult admit(RecordBatch batch, Origin origin, int leaderEpoch)
      throws IOException {
    requireEpoch(leaderEpoch);
    if (batch.sizeBytes() > log.config().segmentBytes()) {
      return new AppendResult.LargerThanSegment(log.config().segmentBytes());
    }
    batch.place(end.offset(), leaderEpoch);
    return producers.check(batch, origin, end.offset() == 0);
  }

  private void requireEpoch(int leaderEpoch) throws IOException {
    log.requireOnline();
    if (leaderEpoch < currentEpoch) {
      throw new EpochOverException(log.id(), leaderEpoch);
    }
  }

  void copy(ByteBuffer batches, long fetchOffset, int leaderEpoch, long nowMs) throws IOException {
    lock.lock();
    try {
      requireEpoch(leaderEpoch);
      for (ByteBuffer rest = batches.duplicate();
          fetchOffset == end.offset() && rest.hasRemaining();
          fetchOffset = end.offset()) {
        copyRun(rest, nowMs);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Copies, in one write, the next batch and as many more as its segment has room for. */
  private void copyRun(ByteBuffer rest, long nowMs) throws IOException {
    RecordBatch first = RecordBatch.at(rest, rest.position());
    boolean rolls = needsNewSegment(first, nowMs);
    long baseOffset = rolls ? end.offset() : segments.active().baseOffset();
    int roomBytes = log.config().segmentBytes() - (rolls ? 0 : end.position());
    int runBytes = first.sizeBytes();
    while (runBytes < rest.remaining()) {
      RecordBatch next = RecordBatch.at(rest, rest.position() + runBytes);
      if (next.sizeBytes() > roomBytes - runBytes
          || next.lastOffset() - baseOffset > Integer.MAX_VALUE) {
        break;
      }
      runBytes += next.sizeBytes();
    }
    log.home()
        .freeSpace()
        .take(runBytes + (rolls ? NEW_SEGMENT_BYTES : 0), log.config().essential());
    if (rolls) {
      startSegment();
    }
    Segment active = segments.active();
    try (SharedFile.Lease lease = active.logFile().lease()) {
      lease.file().write(rest.slice(rest.position(), runBytes), end.position());
      for (int runEnd = rest.position() + runBytes; rest.position() < runEnd; ) {
        if (active.areIndexesDue()) {
          active.writeIndexes();
        }
        RecordBatch batch = RecordBatch.at(rest, rest.position());
        if (batch.baseOffset() > end.offset()) {
          gapEndOffset = batch.lastOffset() + 1;
        }
        active.adoptNext(batch, log.config().indexIntervalBytes());
        follow(batch, nowMs);
        rest.position(rest.position() + batch.sizeBytes());
      }
    } catch (IOException e) {
      undo(active::cutTail);
      throw e;
    }
  }

  void startAt(long offset) throws IOException {
    locked(
        () -> {
          end = LogEnd.unlocated(offset);
          startSegment();
        });
  }

  void enterEpoch(int leaderEpoch) {
    currentEpoch = leaderEpoch;
  }

  long gapEndOffset() {
    return gapEndOffset;
  }

  private boolean needsNewSegment(RecordBatch batch, long nowMs) {
    if (end.position() == 0) {
      return segments.isEmpty();
    }
    return !segments
            .active()
            .hasRoomFor(batch, log.config().segmentBytes(), log.config().segmentIndexBytes())
        || rolling.isDueBefore(batch, log.config(), nowMs);
  }

  private AppendResult write(SharedFile.Lease lease, RecordBatch batch, long nowMs)
      throws IOException {
    Segment active = segments.active();
    try (lease) {
      active.append(lease, batch, log.config().indexIntervalBytes());
    } catch (IOException e) {
      undo(active::cutTail);
      throw e;
    }
    follow(batch, nowMs);
    return new AppendResult.Stored(
        batch.baseOffset(),
        batch.lastOffset(),
        batch.hasLogAppendTime() ? batch.maxTimestamp() : nowMs);
  }

  /** Moves the end past a batch that the active segment has taken. */
  private void follow(RecordBatch batch, long nowMs) {
    Segment active = segments.active();
    if (end.position() == 0) {
      rolling.startWith(batch, nowMs);
    }
    LogEnd before =
        batch.baseOffset() == end.offset()
            ? end
            : new LogEnd(batch.baseOffset(), active, end.position(), end.appendedBytes());
    AbortedTransaction aborted =
        producers.add(batch, before, nowMs, log.config().rememberedBatches());
    log.home().producerBudget().noteAppend(producers);
    if (aborted != null) {
      active.aborts().add(aborted);
    }
    if (batch.leaderEpoch() > epochs.latest()) {
      epochs = epochs.with(batch);
    }
    end =
        new LogEnd(
            batch.lastOffset() + 1,
            active,
            active.writtenBytes(),
            end.appendedBytes() + batch.sizeBytes());
  }

  private void startSegment() throws IOException {
    if (segments.isEmpty()) {
      log.home().createDirectory(log);
    } else {
      segments.active().completeIndexes();
      syncer.secureFirstSegment();
    }
    Segment next = new Segment(log.home().files(), log.directory(), end.offset(), "");
    try {
      next.create();
    } catch (IOException e) {
      // Left behind, the file would claim offsets that the active segment goes on to take.
      undo(
          () -> {
            next.delete();
            log.disk().syncDirectory(log.directory());
          });
      throw e;
    }
    if (!segments.isEmpty()) {
      segments.active().seal();
    }
    segments = segments.plus(next);
    end = new LogEnd(end.offset(), next, 0, end.appendedBytes());
  }

  private void undo(DiskAction action) {
    try {
      action.run();
    } catch (IOException e) {
      log.takeOffline(e);
    }
  }

  void rollIf(BooleanSupplier due) throws IOException {
    locked(
        () -> {
          if (end.position() > 0 && due.getAsBoolean()) {
            startSegment();
          }
        });
  }

  void locked(DiskAction action) throws IOException {
    lock.lock();
    try {
      log.requireOnline();
      action.run();
    } finally {
      lock.unlock();
    }
  }

  void rollIfOlderThan(long maxAgeMs, long nowMs) throws IOException {
    rollIf(() -> rolling.isDueAt(nowMs, log.config(), maxAgeMs));
  }

  void replaceSegments(List<Segment> run, List<Segment> replacement) throws IOException {
    locked(() -> segments = segments.replacing(run, replacement));
  }

  /** Needs the lock. */
  void forgetEpochsBelow(long offset) {
    epochs = epochs.from(offset);
  }

  /** Waits for an append that is under way, then closes the files. */
  void retireSegments() {
    lock.lock();
    try {
      segments.all().forEach(Segment::retire);
    } finally {
      lock.unlock();
    }
  }

  Segments segments() {
    return segments;
  }

  LeaderEpochs epochs() {
    return epochs;
  }

  LogEnd end() {
    return end;
  }
}
