package dev.freshet.server.partition;

import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.runtime.Clock;
import dev.freshet.storage.batch.LogRecord;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.log.AppendResult;
import dev.freshet.storage.log.LeaderEpochs;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogReader;
import dev.freshet.storage.log.Origin;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A partition that this broker leads. Safe for any thread; methods that can block say so. */
public final class Partition {
  /** Follows the high watermark. It is called on the thread that moved it, and must not block. */
  public interface Watcher {
    /** So many more bytes lie below the high watermark, and below the last stable offset. */
    void committed(long addedBytes, long addedStableBytes);

    /** The partition was deleted or went offline. */
    void failed();
  }

  private final Log log;
  private final LogReader reader;
  private final Clock clock;
  private final HighWatermark highWatermark;
  private final GroupCommit commit;
  private volatile PartitionImage image;
  private volatile PartitionSettings settings;
  private volatile boolean deleted;

  Partition(Log log, PartitionImage image, PartitionSettings settings, PartitionTools tools) {

    this.log = log;
    this.image = image;
    this.settings = settings;
    clock = tools.clock();
    reader = new LogReader(log, tools.decompressors());
    highWatermark = new HighWatermark(log);
    commit = new GroupCommit(log, highWatermark, this::settings, tools.syncPool(), clock);
  }

  /** Appends a valid batch, blocking, and starts to commit it. */
  public AppendResult append(RecordBatch batch, Origin origin) throws IOException {
    AppendResult result = log.append(batch, origin, leaderEpoch(), clock.wallMs());
    commit.afterAppend(Runnable::run);
    return result;
  }

  /** As {@link #append}, on an event loop: null if the append might block. */
  public @Nullable AppendResult tryAppend(
      RecordBatch batch, Origin origin, long nowMs, Executor loop) throws IOException {
    AppendResult result = log.tryAppend(batch, origin, leaderEpoch(), nowMs);
    if (result != null) {
      commit.afterAppend(loop);
    }
    return result;
  }

  /** Completes with NONE once every offset below the given one is committed, or with why not. */
  public CompletableFuture<Errors> awaitHighWatermark(long offset) {
    return highWatermark.await(offset);
  }

  /** Hands over every record with its batch, blocking, and returns the offset at which they end. */
  public long replay(BiConsumer<RecordBatch, LogRecord> action) throws IOException {
    log.requireOnline();
    long endOffset = log.end().offset();
    reader.forEachRecord(endOffset, action);
    return endOffset;
  }

  /** Until {@link #unwatch}. The caller must then look whether it has already missed something. */
  public void watch(Watcher watcher) {
    highWatermark.watch(watcher);
  }

  public void unwatch(Watcher watcher) {
    highWatermark.unwatch(watcher);
  }

  /** Why a client that believes in a leader epoch, or in none if negative, cannot be served. */
  public Errors check(int clientLeaderEpoch) {
    if (!log.isOnline()) {
      return storageError();
    }
    int epoch = leaderEpoch();
    if (clientLeaderEpoch < 0 || clientLeaderEpoch == epoch) {
      return Errors.NONE;
    }
    return clientLeaderEpoch < epoch ? Errors.FENCED_LEADER_EPOCH : Errors.UNKNOWN_LEADER_EPOCH;
  }

  /**
   * What a client is told when the log has thrown an {@link IOException}. Clients retry on both.
   */
  public Errors storageError() {
    return deleted ? Errors.UNKNOWN_TOPIC_OR_PARTITION : Errors.KAFKA_STORAGE_ERROR;
  }

  /** Where a leader epoch ended. */
  public LeaderEpochs.End endOfEpoch(int epoch) {
    long endOffset = log.end().offset();
    return log.epochs().endOf(epoch, leaderEpoch(), endOffset);
  }

  public int leader() {
    return image.leader();
  }

  public int leaderEpoch() {
    return image.leaderEpoch();
  }

  public PartitionSettings settings() {
    return settings;
  }

  public Log log() {
    return log;
  }

  public LogReader reader() {
    return reader;
  }

  void update(PartitionImage nextImage, PartitionSettings nextSettings) {
    image = nextImage;
    settings = nextSettings;
    log.configure(nextSettings.log());
  }

  /** Comes before the log is stopped, so that no client takes the deletion for a disk fault. */
  void markDeleted() {
    deleted = true;
  }

  /** Comes after the log is stopped. */
  void failWaiters() {
    highWatermark.fail(storageError());
  }
}
