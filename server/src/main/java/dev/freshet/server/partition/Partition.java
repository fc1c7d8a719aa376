package dev.freshet.server.partition;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.meter.Traffic;
import dev.freshet.server.runtime.Clock;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.log.AppendResult;
import dev.freshet.storage.log.LeaderEpochs;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogEnd;
import dev.freshet.storage.log.LogReader;
import dev.freshet.storage.log.Origin;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * This broker's replica of a partition during one leader epoch. When the epoch is over, so is this
 * object: it takes no more records, and fails all who wait on it. Safe for any thread; methods that
 * can block say so.
 */
public final class Partition {
  private static final long DEFAULT_TIMEOUT_MS = 30_000;

  /** Follows the high watermark. It is called on the thread that moved it, and must not block. */
  public interface Watcher {
    /** So many more bytes lie below the high watermark, and below the last stable offset. */
    void committed(long addedBytes, long addedStableBytes);

    /** The partition is over, or went offline. */
    void failed();
  }

  /** What a replica does in an epoch. */
  public enum Role {
    LEADER,
    FOLLOWER,
    /** There is no leader, or the controller does not know this start of the broker yet. */
    IDLE
  }

  private final Log log;
  private final Role role;
  private final LogReader reader;
  private final Clock clock;
  private final HighWatermark highWatermark;
  private final GroupCommit groupCommit;
  private final @Nullable Traffic traffic;

  /** Null on a follower, and on a single node, which commits whatever it has stored. */
  private final @Nullable Leadership leadership;

  private volatile PartitionImage image;
  private volatile PartitionSettings settings;
  private volatile Errors ending = Errors.NONE;

  /** What has the same log in the next epoch. */
  private volatile @Nullable Partition successor;

  /** Serves nobody before its first {@link #update}. */
  Partition(
      int nodeId,
      Log log,
      Role role,
      PartitionImage image,
      PartitionSettings settings,
      PartitionTools tools,
      @Nullable Traffic traffic) {
    this.traffic = traffic;
    this.log = log;
    this.role = role;
    this.image = image;
    this.settings = settings;
    clock = tools.clock();
    reader = new LogReader(log, tools.decompressors());
    log.enterEpoch(image.leaderEpoch());
    highWatermark = new HighWatermark(log);
    leadership =
        role == Role.LEADER && settings.log().replicated()
            ? new Leadership(nodeId, log, reader, highWatermark, image)
            : null;
    groupCommit = new GroupCommit(this, tools);
  }

  /** {@link #write} and {@link #commit} in one, blocking. */
  public AppendResult append(RecordBatch batch, Origin origin) throws IOException {
    AppendResult result = write(batch, origin);
    commit(Runnable::run);
    return result;
  }

  /** Puts a valid batch into the log, blocking. A {@link #commit} must follow. */
  public AppendResult write(RecordBatch batch, Origin origin) throws IOException {
    long endBefore = log.end().offset();
    AppendResult result = log.append(batch, origin, epochToWriteIn(), clock.wallMs());
    announce(batch, result, endBefore);
    return result;
  }

  /** As {@link #write}, on an event loop: null if it might block. */
  public @Nullable AppendResult tryWrite(RecordBatch batch, Origin origin, long nowMs)
      throws IOException {
    long endBefore = log.end().offset();
    AppendResult result = log.tryAppend(batch, origin, epochToWriteIn(), nowMs);
    if (result != null) {
      announce(batch, result, endBefore);
    }
    return result;
  }

  /**
   * Starts to commit all that has been written.
   *
   * @param starter starts the sync; an event loop does so after the requests that it has in hand
   */
  public void commit(Executor starter) {
    groupCommit.afterAppend(starter);
    tellSuccessors(starter);
  }

  /**
   * Lets parked fetches sleep until a stage completes. A cluster does not, since there one lagging
   * follower would hold up the consumers of other partitions.
   */
  public void holdWakeUpsUntil(CompletionStage<?> stage) {
    if (leadership == null) {
      highWatermark.watchers.holdUntil(stage);
    }
  }

  private void announce(RecordBatch batch, AppendResult result, long endBefore) {
    // A retry is told where its batch lies already, which is before the end.
    if (traffic != null
        && result instanceof AppendResult.Stored stored
        && stored.baseOffset() >= endBefore
        && !batch.isControl()) {
      traffic.appended(batch.recordCount(), batch.sizeBytes());
    }
    if (leadership != null) {
      // Followers fetch and sync while the leader syncs.
      leadership.appendWatchers.grew(batch.sizeBytes(), 0);
    }
  }

  /** The log refuses an epoch that is over, under its lock. */
  private int epochToWriteIn() {
    return role == Role.LEADER && !isOver() ? leaderEpoch() : -1;
  }

  /** A write that outlasts its epoch ends the log where a later leader has not seen it end. */
  private void tellSuccessors(Executor starter) {
    for (Partition later = successor; later != null; later = later.successor) {
      if (later.role == Role.LEADER && !later.isOver()) {
        later.groupCommit.afterAppend(starter);
      }
    }
  }

  /** On a follower: appends the leader's batches from an offset on, blocking. */
  public void copy(ByteBuffer batches, long fetchOffset) throws IOException {
    try {
      log.copy(batches, fetchOffset, leaderEpoch(), clock.wallMs());
    } finally {
      tellSuccessors(Runnable::run);
    }
  }

  /** On a follower: makes the log as durable as the topic asks, blocking. */
  public void store() throws IOException {
    groupCommit.storeNow();
  }

  /** On a follower: takes over the leader's high watermark as far as it can, blocking. */
  public void commitUpTo(long offset) throws IOException {
    if (Math.min(offset, log.end().offset()) > log.highWatermark().offset()) {
      highWatermark.advanceTo(reader.locate(offset));
    }
  }

  void storedUpTo(LogEnd end) {
    if (leadership != null) {
      leadership.storedUpTo(end);
    } else if (!settings.log().replicated()) {
      highWatermark.advanceTo(end);
    }
  }

  /** Completes with NONE once every offset below the given one is committed, or with why not. */
  public CompletableFuture<Errors> awaitHighWatermark(long offset) {
    return awaitHighWatermark(offset, DEFAULT_TIMEOUT_MS);
  }

  /** As above. The timeout holds in a cluster, where the wait is for others. */
  public CompletableFuture<Errors> awaitHighWatermark(long offset, long timeoutMs) {
    return highWatermark.waiters.await(offset, timeoutMs);
  }

  /** As {@link #awaitHighWatermark}, for the leader's own copy alone. */
  public CompletableFuture<Errors> awaitStored(long offset) {
    return leadership == null
        ? awaitHighWatermark(offset)
        : leadership.stored.await(offset, Long.MAX_VALUE);
  }

  /** Hands over every record with its batch, blocking, and returns the offset at which they end. */
  public long replay(BiConsumer<RecordBatch, LogRecord> action) throws IOException {
    // Under the log's lock, since a last copy of the epoch before may still be on its way in.
    long endOffset = log.settledEnd().offset();
    reader.forEachRecord(endOffset, action);
    return endOffset;
  }

  /** Until {@link #unwatch}. The caller must then look whether it has already missed something. */
  public void watch(Watcher watcher) {
    highWatermark.watchers.add(watcher);
  }

  /** As {@link #watch}, for a follower, which reads beyond the high watermark. */
  public void watchAppends(Watcher watcher) {
    requireNonNull(leadership).appendWatchers.add(watcher);
  }

  public void unwatch(Watcher watcher) {
    highWatermark.watchers.remove(watcher);
    if (leadership != null) {
      leadership.appendWatchers.remove(watcher);
    }
  }

  /** Why a client that believes in a leader epoch, or in none if negative, cannot be served. */
  public Errors check(int clientLeaderEpoch) {
    if (isOver() || !log.isOnline()) {
      return storageError();
    }
    int epoch = leaderEpoch();
    if (clientLeaderEpoch < 0 || clientLeaderEpoch == epoch) {
      return Errors.NONE;
    }
    return clientLeaderEpoch < epoch ? Errors.FENCED_LEADER_EPOCH : Errors.UNKNOWN_LEADER_EPOCH;
  }

  /** What a client is told when the log has thrown an {@link IOException}. Clients retry on all. */
  public Errors storageError() {
    return isOver() ? ending : Errors.KAFKA_STORAGE_ERROR;
  }

  /** Where a leader epoch ended. */
  public LeaderEpochs.End endOfEpoch(int epoch) {
    long endOffset = log.end().offset();
    return log.epochs().endOf(epoch, leaderEpoch(), endOffset);
  }

  /** Whether as many replicas are in sync as a write needs to be committed. */
  public boolean hasEnoughReplicas() {
    return leadership == null || leadership.hasEnoughReplicas();
  }

  /** Whether the high watermark is at least the highest that any leader has shown. */
  public boolean knowsCommittedEnd() {
    return leadership == null || leadership.hasCommittedEarlierEpochs();
  }

  public boolean isOver() {
    return ending != Errors.NONE;
  }

  public Role role() {
    return role;
  }

  /** Null unless this broker leads the partition in a cluster. */
  public @Nullable Leadership leadership() {
    return leadership;
  }

  public PartitionImage image() {
    return image;
  }

  public int leaderEpoch() {
    return image.leaderEpoch();
  }

  public PartitionSettings settings() {
    return settings;
  }

  /** Null on a broker without metrics. */
  public @Nullable Traffic traffic() {
    return traffic;
  }

  public Log log() {
    return log;
  }

  public LogReader reader() {
    return reader;
  }

  void update(PartitionImage nextImage, PartitionSettings nextSettings, int minInSync) {
    image = nextImage;
    settings = nextSettings;
    log.configure(nextSettings.log());
    if (leadership != null) {
      leadership.update(nextImage, minInSync);
    }
    if (role == Role.LEADER && log.isOnline()) {
      groupCommit.afterAppend(Runnable::run); // An earlier epoch may have left records unsynced.
    }
  }

  /** Comes before the log is stopped or handed on, so that no client sees a disk fault in that. */
  void end(Errors reason) {
    ending = reason;
    failWaiters();
  }

  /** Comes before the next one's first {@link #update}, so that one of the two sees each write. */
  void precede(Partition next) {
    successor = next;
  }

  void failWaiters() {
    highWatermark.end(storageError());
    if (leadership != null) {
      leadership.end(storageError());
    }
  }
}
