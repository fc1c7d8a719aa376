package dev.freshet.server.api.records;

import dev.freshet.server.api.SlicedRecords;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.RareLog;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.log.LeaderEpochs;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogEnd;
import dev.freshet.storage.segment.AbortedTransaction;
import dev.freshet.storage.segment.LogSlice;
import dev.freshet.storage.segment.ReadLimit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

/** Reads the partitions of a Fetch once, within the request's limits and the broker's. */
final class FetchReader {
  /** Less than this is cheaper to copy into the answer than to send from its file. */
  private static final int MIN_SLICE_BYTES = 32 * 1024;

  /** Bounds the files that one answer keeps open, and the memory that it takes. */
  private static final int MAX_SLICES = 128;

  private static final int MAX_COPIED_BYTES = 2 * 1024 * 1024;

  private final Partitions partitions;
  private final FollowerFetches followers;
  private final ReadReplicas replicas;
  private final OpenFiles files;
  private final RareLog faults;

  FetchReader(
      Partitions partitions,
      FollowerFetches followers,
      ReadReplicas replicas,
      OpenFiles files,
      RareLog faults) {
    this.followers = followers;
    this.replicas = replicas;
    this.partitions = partitions;
    this.files = files;
    this.faults = faults;
  }

  /** Whether {@link #read} needs only the page cache, and so may run on an event loop. */
  boolean isRecent(List<FetchTarget> targets, FetchTerms terms) {
    for (FetchTarget target : targets) {
      Partition partition = find(target.key(), terms);
      if (partition != null
          && target.offset() < terms.boundOf(partition.log()).offset()
          && !partition.reader().isRecent(target.offset())) {
        return false;
      }
    }
    return true;
  }

  /** Reads; with {@code prefetch}, it also waits for the pages that the event loop will send. */
  FetchResult read(List<FetchTarget> targets, FetchTerms terms, boolean prefetch) {
    FetchResult result = new FetchResult(targets.size());
    for (FetchTarget target : targets) {
      FetchKey key = target.key();
      Errors denial = terms.denialOf(key);
      Partition partition = denial == Errors.NONE ? find(key, terms) : null;
      PartitionData data =
          new PartitionData()
              .setPartitionIndex(key.partition())
              .setHighWatermark(-1)
              .setRecords(MemoryRecords.EMPTY);
      data.setAbortedTransactions(null);
      Errors error;
      long boundOffset = partition == null ? -1 : terms.boundOf(partition.log()).offset();
      if (denial != Errors.NONE) {
        error = denial;
      } else if (partition == null) {
        error =
            terms.byTopicId()
                ? partitions.whyMissing(key.topicId(), key.partition())
                : partitions.whyMissing(key.topic(), key.partition());
      } else {
        error = read(partition, target, terms, data, result, prefetch);
      }
      boolean unknownToClient = error == Errors.KAFKA_STORAGE_ERROR && terms.version() < 6;
      data.setErrorCode((unknownToClient ? Errors.NOT_LEADER_OR_FOLLOWER : error).code());
      result.urgent |= error != Errors.NONE;
      result.items.add(new FetchResult.Item(target, partition, data, boundOffset));
    }
    return result;
  }

  private @Nullable Partition find(FetchKey key, FetchTerms terms) {
    return terms.byTopicId()
        ? partitions.replica(key.topicId(), key.partition())
        : partitions.replica(key.topic(), key.partition());
  }

  private Errors read(
      Partition partition,
      FetchTarget target,
      FetchTerms terms,
      PartitionData data,
      FetchResult result,
      boolean prefetch) {
    Errors error = check(partition, target, terms);
    Log log = partition.log();
    if (error != Errors.NONE) {
      if (error == Errors.OFFSET_OUT_OF_RANGE && terms.fromFollower()) {
        data.setLogStartOffset(log.firstOffset()); // Where it is to begin anew.
      }
      return error;
    }
    LogEnd stable = log.stableEnd();
    LogEnd committed = log.highWatermark();
    LogEnd bound = terms.fromFollower() ? log.end() : terms.readCommitted() ? stable : committed;
    data.setAbortedTransactions(terms.readCommitted() ? List.of() : null);
    if (target.lastFetchedEpoch() >= 0) {
      LeaderEpochs.End end = partition.endOfEpoch(target.lastFetchedEpoch());
      if (end.offset() < 0) {
        return terms.fromFollower() ? Errors.UNKNOWN_LEADER_EPOCH : Errors.OFFSET_OUT_OF_RANGE;
      }
      if (end.epoch() < target.lastFetchedEpoch() || end.offset() < target.offset()) {
        data.divergingEpoch().setEpoch(end.epoch()).setEndOffset(end.offset());
        result.urgent = true;
        return describe(log, committed, stable, data);
      }
    }
    boolean sends = target.offset() < bound.offset();
    try {
      if (terms.fromFollower()) {
        followers.accept(partition, target, terms, data);
        committed = log.highWatermark();
        result.urgent |= committed.offset() > target.highWatermark();
        sends &= !followers.holdsBack(partition, terms);
      } else {
        data.setPreferredReadReplica(replicas.preferredFor(partition, target.offset(), terms));
        result.urgent |= data.preferredReadReplica() >= 0;
        sends &= data.preferredReadReplica() < 0;
      }
      error =
          sends
              ? readRecords(partition, bound, target, terms, data, result, prefetch)
              : Errors.NONE;
    } catch (IOException e) {
      if (log.isOnline()) {
        faults.warn("Cannot read " + log.id().name() + ": " + e);
      }
      return partition.storageError();
    }
    return error == Errors.NONE ? describe(log, committed, stable, data) : error;
  }

  private Errors check(Partition partition, FetchTarget target, FetchTerms terms) {

    Errors error = partition.check(target.currentLeaderEpoch());
    if (error != Errors.NONE) {
      return error;
    }
    if (terms.fromFollower()
        ? !followers.mayFollow(partition, terms)
        : !replicas.serves(partition, target.offset(), terms)) {
      return Errors.NOT_LEADER_OR_FOLLOWER;
    }
    // A client that is ahead and names its last epoch is told where the logs part.
    boolean outside =
        target.offset() < terms.floorOf(partition.log())
            || (target.offset() > partition.log().end().offset() && target.lastFetchedEpoch() < 0)
            || (terms.fromFollower() && FollowerFetches.isBeyondRecall(partition, target, terms));
    return outside ? Errors.OFFSET_OUT_OF_RANGE : Errors.NONE;
  }

  private static Errors describe(Log log, LogEnd committed, LogEnd stable, PartitionData data) {
    long startOffset = log.startOffset();
    data.setHighWatermark(committed.offset()).setLogStartOffset(startOffset);
    data.setLastStableOffset(Math.max(stable.offset(), startOffset));
    return Errors.NONE;
  }

  private static List<FetchResponseData.AbortedTransaction> onTheWire(
      List<AbortedTransaction> aborted) {
    List<FetchResponseData.AbortedTransaction> all = new ArrayList<>(aborted.size());
    for (AbortedTransaction each : aborted) {
      all.add(
          new FetchResponseData.AbortedTransaction()
              .setProducerId(each.producerId())
              .setFirstOffset(each.firstOffset()));
    }
    return all;
  }

  private Errors readRecords(
      Partition partition,
      LogEnd bound,
      FetchTarget target,
      FetchTerms terms,
      PartitionData data,
      FetchResult result,
      boolean prefetch)
      throws IOException {
    boolean first = result.sizeBytes == 0;
    boolean maySlice = result.slices.size() < MAX_SLICES && !files.isSaturated();
    int roomBytes = terms.maxBytes() - result.sizeBytes;
    if (!maySlice || result.copiedBytes >= MAX_COPIED_BYTES) {
      roomBytes = Math.min(roomBytes, MAX_COPIED_BYTES - result.copiedBytes);
    }
    if (!first && roomBytes < RecordBatch.HEADER_BYTES) {
      result.urgent = true;
      return Errors.NONE;
    }
    ReadLimit limit = new ReadLimit(Math.min(roomBytes, target.maxBytes()), first);
    List<AbortedTransaction> aborted = terms.readCommitted() ? new ArrayList<>(0) : null;
    LogSlice slice = partition.reader().slice(target.offset(), bound, limit, aborted);
    if (slice == null) {
      return Errors.NONE;
    }
    SlicedRecords sliced = new SlicedRecords(slice);
    boolean kept = false;
    try {
      if (target.offset() < terms.floorOf(partition.log())) {
        // Retention passed it during the read. A follower learns where to begin when it asks again.
        return terms.fromFollower() ? Errors.OFFSET_NOT_AVAILABLE : Errors.OFFSET_OUT_OF_RANGE;
      }
      if (terms.fromFollower()) {
        followers.sending(partition, terms, slice.sizeBytes());
      }
      result.urgent |= slice.hasLaterSegments();
      if (maySlice && slice.sizeBytes() >= MIN_SLICE_BYTES && slice.channel().isPresent()) {
        if (prefetch) {
          slice.prefetch();
        }
        data.setRecords(sliced);
        kept = result.slices.add(sliced);
      } else {
        data.setRecords(MemoryRecords.readableRecords(slice.copy()));
        result.copiedBytes += slice.sizeBytes();
      }
      result.sizeBytes += slice.sizeBytes();
      data.setAbortedTransactions(aborted == null ? null : onTheWire(aborted));
      return Errors.NONE;
    } finally {
      if (!kept) {
        sliced.close();
      }
    }
  }
}
