package dev.freshet.storage.log;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskAction;
import dev.freshet.storage.disk.SharedFile;
import dev.freshet.storage.segment.AbortedTransaction;
import dev.freshet.storage.segment.DamagedLogException;
import dev.freshet.storage.segment.Segment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One partition's log. It has no file until its first append.
 *
 * <p>{@code lock} guards appends and every change to the segments, and is never held during a sync
 * of records. Readers take no lock: they see immutable values through volatile fields, of which
 * {@code end} is written last. Methods may block on the disk unless they say otherwise.
 */
public final class Log {
  private static final Logger LOG = LoggerFactory.getLogger(Log.class);
  private static final String CLOSED = "it was closed";

  /** A generous guess at the blocks that the files of a new segment take. */
  private static final int NEW_SEGMENT_BYTES = 32 * 1024;

  private final LogId id;
  private final LogHome home;
  private final ReentrantLock lock = new ReentrantLock();
  private final ReentrantLock cleanupLock = new ReentrantLock();
  private final Producers producers;
  private final RollPolicy rolling;
  private final LogSyncer syncer;

  private volatile LogConfig config;
  private volatile Segments segments;
  private volatile LeaderEpochs epochs;
  private volatile LogEnd end;
  private volatile LogEnd highWatermark;
  private volatile LogEnd stableEnd;
  private volatile long startOffset;
  private volatile long cleanedOffset;
  private volatile @Nullable String offlineReason;

  private Log(LogId id, LogHome home, LogConfig config, LogContents contents) {
    this.id = id;
    this.home = home;
    this.config = config;
    producers = contents.producers();
    segments = contents.segments();
    epochs = contents.epochs();
    end = contents.end();
    highWatermark = end;
    stableEnd = producers.stableEnd(end);
    startOffset = contents.marks().startOffset();
    cleanedOffset = contents.marks().cleanedOffset();
    rolling = new RollPolicy(id);
    syncer = new LogSyncer(this, end, contents.marks().recoveryPoint());
  }

  /** A log that was never written. Does no I/O. */
  public static Log empty(LogId id, LogHome home, LogConfig config) {
    return new Log(id, home, config, LogContents.empty(LogMarks.NONE));
  }

  /** A log whose files cannot be used. It keeps its marks for the day they are repaired. */
  public static Log damaged(
      LogId id, LogHome home, LogConfig config, LogMarks marks, IOException cause) {
    Log log = new Log(id, home, config, LogContents.empty(marks));
    log.takeOffline(cause);
    return log;
  }

  /** Opens the log in an existing directory; if that fails, the result is offline. */
  public static Log recover(LogId id, LogHome home, LogConfig config, LogMarks marks, long nowMs) {
    LogRecovery recovery =
        new LogRecovery(home.files(), home.path().resolve(id.name()), config, nowMs);
    try {
      Log log = new Log(id, home, config, recovery.run(marks));
      RecordBatch first = recovery.firstBatchOfActiveSegment();
      if (first != null) {
        log.rolling.startWith(
            first, first.maxTimestamp() < 0 ? nowMs : Math.min(nowMs, first.maxTimestamp()));
      }
      return log;
    } catch (IOException e) {
      recovery.abandon();
      return damaged(id, home, config, marks, e);
    }
  }

  /**
   * Gives a validated batch its offsets, in place, and writes it to the page cache. After a failure
   * the log is as it was before, or else offline.
   */
  public AppendResult append(RecordBatch batch, Origin origin, int leaderEpoch, long nowMs)
      throws IOException {
    lock.lock();
    try {
      AppendResult refusal = admit(batch, origin, leaderEpoch);
      if (refusal != null) {
        return refusal;
      }
      boolean rolls = needsNewSegment(batch, nowMs);
      home.freeSpace()
          .take(batch.sizeBytes() + (rolls ? NEW_SEGMENT_BYTES : 0), config.essential());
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

  /** As {@link #append}, for an event loop: null if it would take more than one buffered write. */
  public @Nullable AppendResult tryAppend(
      RecordBatch batch, Origin origin, int leaderEpoch, long nowMs) throws IOException {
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
          || !home.freeSpace().tryTake(batch.sizeBytes())) {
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
    requireOnline();
    if (batch.sizeBytes() > config.segmentBytes()) {
      return new AppendResult.LargerThanSegment(config.segmentBytes());
    }
    batch.place(end.offset(), leaderEpoch);
    return producers.check(batch, origin, end.offset() == 0);
  }

  private boolean needsNewSegment(RecordBatch batch, long nowMs) {
    if (end.position() == 0) {
      return segments.isEmpty();
    }
    return !segments.active().hasRoomFor(batch, config.segmentBytes(), config.segmentIndexBytes())
        || rolling.isDueBefore(batch, config, nowMs);
  }

  private AppendResult write(SharedFile.Lease lease, RecordBatch batch, long nowMs)
      throws IOException {
    Segment active = segments.active();
    try (lease) {
      active.append(lease, batch, config.indexIntervalBytes());
    } catch (IOException e) {
      undo(active::cutTail);
      throw e;
    }
    if (end.position() == 0) {
      rolling.startWith(batch, nowMs);
    }
    AbortedTransaction aborted = producers.add(batch, end, nowMs);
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
    return new AppendResult.Stored(
        batch.baseOffset(),
        batch.lastOffset(),
        batch.hasLogAppendTime() ? batch.maxTimestamp() : nowMs);
  }

  private void startSegment() throws IOException {
    if (segments.isEmpty()) {
      home.createDirectory(this);
    } else {
      segments.active().completeIndexes();
      syncer.secureFirstSegment();
    }
    Segment next = new Segment(home.files(), directory(), end.offset(), "");
    try {
      next.create();
    } catch (IOException e) {
      // Left behind, the file would claim offsets that the active segment goes on to take.
      undo(
          () -> {
            next.delete();
            disk().syncDirectory(directory());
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
      takeOffline(e);
    }
  }

  /** Seals the active segment, unless it is empty. */
  public void roll() throws IOException {
    rollIf(() -> true);
  }

  /** Seals the active segment if its first append is older than an age or than segment.ms. */
  public void rollIfOlderThan(long maxAgeMs, long nowMs) throws IOException {
    rollIf(() -> rolling.isDueAt(nowMs, config, maxAgeMs));
  }

  private void rollIf(BooleanSupplier due) throws IOException {
    locked(
        () -> {
          if (end.position() > 0 && due.getAsBoolean()) {
            startSegment();
          }
        });
  }

  /**
   * Makes every append so far durable. Appends go on meanwhile. A failure takes the log offline.
   */
  public LogEnd sync() throws IOException {
    return syncer.sync();
  }

  /** Moves the recovery point to the end, so that a restart need not read what lies before. */
  public void checkpoint() throws IOException {
    syncer.checkpoint();
  }

  /** Hides the committed records below an offset. The folder's checkpoints make that durable. */
  public void advanceStartOffset(long offset) throws IOException {
    if (offset > syncer.recoveryPoint()) {
      checkpoint(); // No crash may leave the log ending before its start.
    }
    locked(
        () -> {
          startOffset = Math.max(startOffset, offset);
          epochs = epochs.from(startOffset);
        });
  }

  /** Shows readers other segments in place of a run of sealed ones. Needs the cleanup lock. */
  public void replaceSegments(List<Segment> run, List<Segment> replacement) throws IOException {
    locked(() -> segments = segments.replacing(run, replacement));
  }

  /** Held by whoever deletes or rewrites sealed segments. */
  public ReentrantLock cleanupLock() {
    return cleanupLock;
  }

  void locked(DiskAction action) throws IOException {
    lock.lock();
    try {
      requireOnline();
      action.run();
    } finally {
      lock.unlock();
    }
  }

  /** Refuses all further use, until the broker is started again. Does no I/O. */
  public synchronized void takeOffline(IOException cause) {
    if (offlineReason == null) {
      boolean damaged = cause instanceof DamagedLogException;
      offlineReason = damaged ? cause.getMessage() : cause.toString();
      LOG.error(
          "Partition {} is offline: {}. {}",
          id.name(),
          offlineReason,
          damaged
              ? "Stop the broker and run 'freshet check --repair'."
              : "Mend the disk and restart the broker.");
    }
  }

  /** Refuses all further use, without a sync. Does no I/O; {@link #close} must follow. */
  public synchronized void stop() {
    offlineReason = CLOSED;
  }

  /** Stops the log, waits until nothing changes its directory, and closes its files. */
  public void close() {
    stop();
    cleanupLock.lock();
    try {
      syncer.awaitIdle();
      lock.lock();
      try {
        segments.all().forEach(Segment::retire);
      } finally {
        lock.unlock();
      }
    } finally {
      cleanupLock.unlock();
    }
  }

  public void requireOnline() throws LogOfflineException {
    String reason = offlineReason;
    if (reason != null) {
      throw new LogOfflineException(id, reason);
    }
  }

  public void configure(LogConfig next) {
    config = next;
  }

  /** Records how far the log is committed. One thread at a time calls it, and never goes back. */
  public void setHighWatermark(LogEnd committed) {
    highWatermark = committed;
    stableEnd = producers.stableEnd(committed);
  }

  public void setCleanedOffset(long offset) {
    cleanedOffset = offset;
  }

  // What follows does no I/O and takes no lock.

  public LogId id() {
    return id;
  }

  public LogHome home() {
    return home;
  }

  public Disk disk() {
    return home.files().disk();
  }

  public Path directory() {
    return home.path().resolve(id.name());
  }

  public LogConfig config() {
    return config;
  }

  public boolean isOnline() {
    return offlineReason == null;
  }

  public Segments segments() {
    return segments;
  }

  public Producers producers() {
    return producers;
  }

  public LeaderEpochs epochs() {
    return epochs;
  }

  public long startOffset() {
    return startOffset;
  }

  public LogEnd end() {
    return end;
  }

  public LogEnd syncedEnd() {
    return syncer.syncedEnd();
  }

  public LogEnd highWatermark() {
    return highWatermark;
  }

  /**
   * The last stable offset: below it every transaction has ended. Read it before the high
   * watermark.
   */
  public LogEnd stableEnd() {
    return stableEnd;
  }

  public LogMarks marks() {
    long start = startOffset; // Read first, so that it is not above the recovery point.
    return new LogMarks(syncer.recoveryPoint(), start, highWatermark.offset(), cleanedOffset);
  }
}
