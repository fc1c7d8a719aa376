package dev.freshet.storage.log;

import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.DiskAction;
import dev.freshet.storage.segment.DamagedLogException;
import dev.freshet.storage.segment.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One partition's log. It has no file until its first append.
 *
 * <p>Its {@link LogWriter} owns what appends change, and its {@link LogSyncer} what is durable.
 * Readers take no lock: they see immutable values through volatile fields. Methods may block on the
 * disk unless they say otherwise.
 */
public final class Log {
  /**
   * One value, or a new leader could show its caught-up watermark with a stable end from before.
   */
  private record Visible(LogEnd highWatermark, LogEnd stableEnd) {}

  private static final Logger LOG = LoggerFactory.getLogger(Log.class);
  private static final String CLOSED = "it was closed";
  private static final String REPAIR = "Stop the broker and run 'freshet check --repair'.";
  private static final String AWAIT_COPY =
      "A start copies it anew from its leader. Only if it has none, stop the broker and run 'freshet check --repair'.";

  private final LogId id;
  private final LogHome home;
  private final ReentrantLock cleanupLock = new ReentrantLock();
  private final Producers producers;
  private final LogWriter writer;
  private final LogSyncer syncer;

  private volatile LogConfig config;
  private volatile Visible visible;
  private volatile long startOffset;
  private volatile long cleanedOffset;
  private volatile long cleanedEverywhere;
  private volatile @Nullable String offlineReason;
  private volatile boolean damaged;

  private Log(LogId id, LogHome home, LogConfig config, LogContents contents, LogEnd committed) {
    this.id = id;
    this.home = home;
    this.config = config;
    producers = contents.producers();
    LogEnd end = contents.end();
    visible = new Visible(committed, producers.stableEnd(committed));
    startOffset = contents.marks().startOffset();
    cleanedOffset = contents.marks().cleanedOffset();
    syncer = new LogSyncer(this, end, contents.marks().recoveryPoint(), contents.snapshots());
    writer = new LogWriter(this, id, syncer, contents);
  }

  /** A log that was never written. Does no I/O. */
  public static Log empty(LogId id, LogHome home, LogConfig config) {
    return new Log(id, home, config, LogContents.empty(LogMarks.NONE), LogEnd.EMPTY);
  }

  /** A log whose files cannot be used. It keeps its marks for the day they are repaired. */
  public static Log damaged(
      LogId id, LogHome home, LogConfig config, LogMarks marks, IOException cause) {
    Log log = new Log(id, home, config, LogContents.empty(marks), LogEnd.EMPTY);
    log.takeOffline(cause, config.replicated() ? AWAIT_COPY : REPAIR);
    return log;
  }

  /** Opens the log in an existing directory; if that fails, the result is offline. */
  public static Log recover(LogId id, LogHome home, LogConfig config, LogMarks marks, long nowMs) {
    LogRecovery recovery = new LogRecovery(home, home.path().resolve(id.name()), config, nowMs);
    try {
      LogContents contents = recovery.run(marks);
      LogEnd committed =
          contents.segments().locate(contents.marks().highWatermark(), contents.end());
      Log log = new Log(id, home, config, contents, committed);
      RecordBatch first = recovery.firstBatchOfActiveSegment();
      if (first != null) {
        log.writer.resume(first, nowMs);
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
    return writer.append(batch, origin, leaderEpoch, nowMs);
  }

  /** As {@link #append}, for an event loop: null if it would take more than one buffered write. */
  public @Nullable AppendResult tryAppend(
      RecordBatch batch, Origin origin, int leaderEpoch, long nowMs) throws IOException {
    return writer.tryAppend(batch, origin, leaderEpoch, nowMs);
  }

  /**
   * Appends a leader's batches as they are, unless the log no longer ends where they were fetched
   * from. After a failure it may have taken the first of them.
   *
   * @param batches whole and verified batches, whose offsets and epochs rise
   */
  public void copy(ByteBuffer batches, long fetchOffset, int leaderEpoch, long nowMs)
      throws IOException {
    writer.copy(batches, fetchOffset, leaderEpoch, nowMs);
  }

  /** Makes a log that was never written begin at an offset, durably. */
  public void startAt(long offset) throws IOException {
    if (offset > 0) {
      writer.startAt(offset);
      startOffset = offset;
      setHighWatermark(end());
      checkpoint();
    }
  }

  /** From now on, refuses appends and copies of earlier leader epochs. Does no I/O. */
  public void enterEpoch(int leaderEpoch) {
    writer.enterEpoch(leaderEpoch);
  }

  /** The end, once an append or a copy that is under way is done. */
  public LogEnd settledEnd() throws IOException {
    writer.locked(() -> {});
    return end();
  }

  /** Seals the active segment, unless it is empty. */
  public void roll() throws IOException {
    writer.rollIf(() -> true);
  }

  /** Seals the active segment if its first append is older than an age or than segment.ms. */
  public void rollIfOlderThan(long maxAgeMs, long nowMs) throws IOException {
    writer.rollIfOlderThan(maxAgeMs, nowMs);
  }

  /**
   * Makes every append so far durable. Appends go on meanwhile. A failure takes the log offline.
   */
  public LogEnd sync() throws IOException {
    LogEnd synced = syncer.sync();
    if (hasLooseGap()) {
      checkpoint();
    }
    return synced;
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
    writer.locked(
        () -> {
          startOffset = Math.max(startOffset, offset);
          writer.forgetEpochsBelow(firstOffset());
        });
  }

  /** Shows readers other segments in place of a run of sealed ones. Needs the cleanup lock. */
  public void replaceSegments(List<Segment> run, List<Segment> replacement) throws IOException {
    writer.replaceSegments(run, replacement);
  }

  /** Held by whoever deletes or rewrites sealed segments. */
  public ReentrantLock cleanupLock() {
    return cleanupLock;
  }

  void locked(DiskAction action) throws IOException {
    writer.locked(action);
  }

  /** Refuses all further use, until the broker is started again. Does no I/O. */
  public void takeOffline(IOException cause) {
    takeOffline(cause, REPAIR);
  }

  private synchronized void takeOffline(IOException cause, String remedyForDamage) {
    if (offlineReason == null) {
      damaged = cause instanceof DamagedLogException;
      offlineReason = damaged ? cause.getMessage() : cause.toString();
      LOG.error(
          "Partition {} is offline: {}. {}",
          id.name(),
          offlineReason,
          damaged ? remedyForDamage : "Mend the disk and restart the broker.");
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
      writer.retireSegments();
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
    visible = new Visible(committed, producers.stableEnd(committed));
  }

  public void setCleanedOffset(long offset) {
    cleanedOffset = offset;
  }

  /** Records the offset below which every replica of a replicated log has been compacted. */
  public void setCleanedEverywhere(long offset) {
    cleanedEverywhere = offset;
  }

  // What follows does no I/O and takes no lock.

  /**
   * Only below this offset may tombstones and markers be removed. A replica that has not got as far
   * still holds what they delete or end, and could pass it on.
   */
  public long cleanedEverywhere() {
    return config.replicated() ? cleanedEverywhere : Long.MAX_VALUE;
  }

  /** Whether a copied gap lies above the recovery point, where a restart takes it for damage. */
  public boolean hasLooseGap() {
    return writer.gapEndOffset() > syncer.recoveryPoint();
  }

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

  /** Whether it is offline for what its files hold, and not for a fault of the disk. */
  public boolean isDamaged() {
    return damaged;
  }

  public Segments segments() {
    return writer.segments();
  }

  public Producers producers() {
    return producers;
  }

  public LeaderEpochs epochs() {
    return writer.epochs();
  }

  public long startOffset() {
    return startOffset;
  }

  /** Where the segment begins that holds the start offset: unlike that, never inside a batch. */
  public long firstOffset() {
    Segments segments = segments();
    return segments.isEmpty() ? startOffset : segments.from(startOffset).get(0).baseOffset();
  }

  public LogEnd end() {
    return writer.end();
  }

  public LogEnd syncedEnd() {
    return syncer.syncedEnd();
  }

  public LogEnd highWatermark() {
    return visible.highWatermark();
  }

  /**
   * The last stable offset: below it every transaction has ended. Read it before the high
   * watermark.
   */
  public LogEnd stableEnd() {
    return visible.stableEnd();
  }

  public LogMarks marks() {
    long start = startOffset; // Read first, so that it is not above the recovery point.
    return new LogMarks(syncer.recoveryPoint(), start, highWatermark().offset(), cleanedOffset);
  }
}
