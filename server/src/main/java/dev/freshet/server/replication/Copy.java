package dev.freshet.server.replication;

import dev.freshet.server.partition.Partition;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.log.Log;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.kafka.common.message.FetchResponseData.EpochEndOffset;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One partition as it follows its leader for one epoch: what to ask for, and what to do with the
 * answer. Its {@link Fetcher} lets one thread have it at a time.
 */
final class Copy {
  private static final Logger LOG = LoggerFactory.getLogger(Copy.class);

  /** Most errors mean that the leader is a moment behind or ahead with the metadata. */
  private static final long FIRST_PAUSE_MS = 10;

  private static final long MAX_PAUSE_MS = 500;

  final Place place;
  private final Partition partition;
  private final Log log;
  private final FollowerTools tools;
  private long leaderHighWatermark = -1;
  private long pauseMs;
  private long pausedUntilMs = Long.MIN_VALUE;

  /** A fetch offset tells the leader that all below it is stored, so until then none is sent. */
  private long storedOffset = -1;

  private long storedStartOffset;

  Copy(Partition partition, FollowerTools tools) {
    this.partition = partition;
    this.tools = tools;
    log = partition.log();
    place = Place.of(partition);
  }

  boolean isOver() {
    return partition.isOver() || !log.isOnline();
  }

  /** How long until it wants to fetch; zero or less if it does now. */
  long pausedForMs(long nowMs) {
    if (isThrottled() && !tools.throttle().isOpen()) {
      return MAX_PAUSE_MS / 5;
    }
    return pausedUntilMs > nowMs ? pausedUntilMs - nowMs : 0;
  }

  private boolean isThrottled() {
    int nodeId = tools.config().nodeId();
    return partition.settings().throttledFollowers().includes(place.partition(), nodeId)
        && !partition.image().isr().contains(nodeId);
  }

  /** What to ask for, which can block; null if the log cannot be stored now. */
  @Nullable Wish wish(boolean servesConsumers) {
    try {
      store();
      if (log.startOffset() > storedStartOffset) {
        long startOffset = log.startOffset();
        tools.partitions().storeMarks();
        storedStartOffset = startOffset;
      }
    } catch (IOException e) {
      pause(e);
      return null;
    }
    return new Wish(
        partition.leaderEpoch(),
        storedOffset,
        log.epochs().latest(),
        storedStartOffset,
        log.marks().cleanedOffset(),
        servesConsumers ? leaderHighWatermark : Long.MAX_VALUE);
  }

  /** Whether {@link #accept} is going to wait for a sync. */
  boolean syncsFor(PartitionData answer) {
    return answer.records().sizeInBytes() > 0 && partition.settings().flushMessages() == 1;
  }

  /** Acts on the leader's answer to a wish, blocking. */
  void accept(Wish wish, PartitionData answer) {
    Errors error = Errors.forCode(answer.errorCode());
    if (log.end().offset() != wish.offset()) {
      return; // A last append of the epoch before came in between.
    }
    if (error == Errors.OFFSET_OUT_OF_RANGE) {
      LOG.info(
          "{} ends at offset {}, which its leader no longer has; copying it anew from {}",
          log.id().name(),
          wish.offset(),
          answer.logStartOffset());
      tools.partitions().restartAt(partition, answer.logStartOffset());
    } else if (error != Errors.NONE) {
      pause();
    } else if (answer.divergingEpoch().endOffset() >= 0) {
      EpochEndOffset leaders = answer.divergingEpoch();
      truncate(Math.min(leaders.endOffset(), partition.endOfEpoch(leaders.epoch()).offset()));
    } else {
      try {
        copy(wish, answer);
        pauseMs = 0;
      } catch (IOException e) {
        pause(e);
      }
    }
  }

  private void truncate(long offset) {
    if (offset < log.highWatermark().offset()) {
      LOG.warn(
          "{} loses its committed offsets {} to {}, which its new leader lacks",
          log.id().name(),
          offset,
          log.highWatermark().offset() - 1);
    } else {
      LOG.info(
          "{} drops its offsets {} to {}, which were never committed",
          log.id().name(),
          offset,
          log.end().offset() - 1);
    }
    tools.partitions().truncate(partition, offset);
  }

  private void copy(Wish wish, PartitionData answer) throws IOException {
    ByteBuffer batches = wholeBatches(((MemoryRecords) answer.records()).buffer(), wish);
    if (batches.hasRemaining()) {
      long firstOffset = RecordBatch.at(batches, 0).baseOffset();
      if (firstOffset < wish.offset()) {
        truncate(firstOffset); // Only an unclean election can have moved where batches begin.
        return;
      }
      if (isThrottled()) {
        tools.throttle().charge(batches.remaining());
      }
      partition.copy(batches, wish.offset());
      store();
    }
    leaderHighWatermark = answer.highWatermark();
    partition.commitUpTo(leaderHighWatermark);
    log.setCleanedEverywhere(CleanedOffsetField.read(answer));
    long startOffset = Math.min(answer.logStartOffset(), log.highWatermark().offset());
    if (startOffset > log.startOffset()) {
      log.advanceStartOffset(startOffset);
    }
  }

  private void store() throws IOException {
    long endOffset = log.end().offset();
    if (endOffset != storedOffset) {
      partition.store();
      storedOffset = endOffset;
    }
  }

  /** Verifies an answer's batches, and leaves out the piece of one at which a limit cut it off. */
  private static ByteBuffer wholeBatches(ByteBuffer records, Wish wish) throws IOException {
    ByteBuffer rest = records.slice();
    long lastOffset = wish.offset() - 1;
    int lastEpoch = wish.lastEpoch();
    while (rest.remaining() >= RecordBatch.HEADER_BYTES) {
      RecordBatch header = new RecordBatch(rest);
      if (header.isPlausible() && header.sizeBytes() > rest.remaining()) {
        break;
      }
      boolean sound =
          header.isPlausible()
              && (rest.position() == 0 ? header.lastOffset() : header.baseOffset()) > lastOffset
              && header.leaderEpoch() >= lastEpoch
              && header.leaderEpoch() <= wish.leaderEpoch()
              && RecordBatch.at(rest, rest.position()).hasValidChecksum();
      if (!sound) {
        if (rest.position() > 0) {
          break;
        }
        throw new IOException("the leader sent a damaged batch after offset " + lastOffset);
      }
      lastOffset = header.lastOffset();
      lastEpoch = header.leaderEpoch();
      rest.position(rest.position() + header.sizeBytes());
    }
    return rest.flip();
  }

  private void pause(IOException cause) {
    if (!isOver()) {
      tools
          .faults()
          .warn(
              "Cannot replicate "
                  + log.id().name()
                  + ", and will try again: "
                  + cause.getMessage());
    }
    pause();
  }

  private void pause() {
    pauseMs = Math.min(MAX_PAUSE_MS, Math.max(FIRST_PAUSE_MS, 2 * pauseMs));
    pausedUntilMs = tools.clock().monotonicMs() + pauseMs;
  }
}
