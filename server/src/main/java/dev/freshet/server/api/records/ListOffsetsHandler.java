package dev.freshet.server.api.records;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.RareLog;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsTopicResponse;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * ListOffsets. Version 2 has isolation levels; 4 has leader epochs; 7 asks for the largest
 * timestamp; 8, 9 and 11 ask about tiered storage, to which a broker without it answers that
 * everything is local.
 */
final class ListOffsetsHandler implements Handler<ListOffsetsRequestData> {
  private static final long LATEST = -1;
  private static final long EARLIEST = -2;
  private static final long MAX_TIMESTAMP = -3;
  private static final long EARLIEST_LOCAL = -4;
  private static final long LATEST_TIERED = -5;
  private static final long EARLIEST_PENDING_UPLOAD = -6;

  private final Partitions partitions;
  private final Executor ioPool;
  private final RareLog faults;

  ListOffsetsHandler(Partitions partitions, Executor ioPool, RareLog faults) {
    this.partitions = partitions;
    this.ioPool = ioPool;
    this.faults = faults;
  }

  Api<ListOffsetsRequestData> api() {
    return new Api<>(
        "ListOffsets",
        2,
        1,
        11,
        6,
        () -> new ListOffsetsRequestData(),
        this,
        () -> new ListOffsetsGuard());
  }

  @Override
  public CompletableFuture<ListOffsetsResponseData> handle(
      Call call, ListOffsetsRequestData request) {
    Set<FetchKey> seen = new HashSet<>();
    Set<FetchKey> repeated = new HashSet<>();
    boolean readsRecords = false;
    for (ListOffsetsTopic topic : request.topics()) {
      for (ListOffsetsPartition query : topic.partitions()) {
        readsRecords |= namesRecord(query.timestamp());
        if (!seen.add(keyOf(topic, query))) {
          repeated.add(keyOf(topic, query));
        }
      }
    }
    return completedFuture(request)
        .thenComposeAsync(
            each -> answer(each, repeated, call.version()), readsRecords ? ioPool : Runnable::run);
  }

  private CompletableFuture<ListOffsetsResponseData> answer(
      ListOffsetsRequestData request, Set<FetchKey> repeated, short version) {
    ListOffsetsResponseData response = new ListOffsetsResponseData();
    List<CompletableFuture<?>> pending = new ArrayList<>();
    for (ListOffsetsTopic topic : request.topics()) {
      ListOffsetsTopicResponse answers = new ListOffsetsTopicResponse().setName(topic.name());
      response.topics().add(answers);
      for (ListOffsetsPartition query : topic.partitions()) {
        ListOffsetsPartitionResponse answer =
            new ListOffsetsPartitionResponse().setPartitionIndex(query.partitionIndex());
        answers.partitions().add(answer);
        CompletableFuture<Errors> error =
            repeated.contains(keyOf(topic, query))
                ? completedFuture(Errors.INVALID_REQUEST)
                : fill(answer, topic.name(), query, request, version);
        pending.add(error.thenAccept(outcome -> answer.setErrorCode(outcome.code())));
      }
    }
    return CompletableFuture.allOf(pending.toArray(new CompletableFuture<?>[0]))
        .thenApply(done -> response);
  }

  private CompletableFuture<Errors> fill(
      ListOffsetsPartitionResponse answer,
      String topic,
      ListOffsetsPartition query,
      ListOffsetsRequestData request,
      short version) {
    boolean readCommitted = request.isolationLevel() == 1;
    boolean anyReplica = request.replicaId() == FetchTerms.DEBUGGING_REPLICA_ID;
    long timestamp = query.timestamp();
    if (version < firstVersionOf(timestamp)) {
      return completedFuture(Errors.UNSUPPORTED_VERSION);
    }
    int index = query.partitionIndex();
    Partition partition =
        anyReplica ? partitions.replica(topic, index) : partitions.get(topic, index);
    if (partition == null) {
      return completedFuture(partitions.whyMissing(topic, index));
    }
    Errors error = partition.check(query.currentLeaderEpoch());
    Errors notYet = version >= 5 ? Errors.OFFSET_NOT_AVAILABLE : Errors.LEADER_NOT_AVAILABLE;
    if (error == Errors.NONE
        && timestamp != EARLIEST
        && timestamp != EARLIEST_LOCAL
        && !partition.knowsCommittedEnd()) {
      error = notYet;
    }
    LogReader.Found found;
    try {
      found = error == Errors.NONE ? find(partition, timestamp, readCommitted) : null;
    } catch (IOException e) {
      faults.warn("Cannot search " + partition.log().id().name() + ": " + e);
      return completedFuture(partition.storageError());
    }
    if (found == null) {
      return completedFuture(error);
    }
    // On a busy partition the newest record is usually the one whose sync is under way.
    return partition
        .awaitHighWatermark(timestamp == MAX_TIMESTAMP && !anyReplica ? found.offset() + 1 : 0)
        .thenApply(
            outcome -> {
              if (outcome == Errors.NOT_ENOUGH_REPLICAS_AFTER_APPEND) {
                return Errors.NONE; // It lies above the high watermark, so it is no match.
              }
              if (outcome == Errors.NONE
                  && (!namesRecord(timestamp)
                      || found.offset() < visibleEnd(partition.log(), readCommitted))) {
                answer.setOffset(found.offset()).setTimestamp(found.timestamp());
                answer.setLeaderEpoch(version >= 4 ? found.leaderEpoch() : -1);
              }
              return outcome;
            });
  }

  private static LogReader.@Nullable Found find(
      Partition partition, long timestamp, boolean readCommitted) throws IOException {
    Log log = partition.log();
    if (timestamp == LATEST) {
      return new LogReader.Found(visibleEnd(log, readCommitted), -1, partition.leaderEpoch());
    }
    if (timestamp == EARLIEST || timestamp == EARLIEST_LOCAL) {
      long offset = log.startOffset();
      return new LogReader.Found(
          offset,
          -1,
          offset < log.end().offset() ? log.epochs().epochAt(offset) : partition.leaderEpoch());
    }
    if (!namesRecord(timestamp)) {
      return null;
    }
    LogReader reader = partition.reader();
    return timestamp == MAX_TIMESTAMP
        ? reader.withMaxTimestamp()
        : reader.firstAtOrAfter(timestamp);
  }

  private static boolean namesRecord(long timestamp) {
    return timestamp >= 0 || timestamp == MAX_TIMESTAMP;
  }

  private static long visibleEnd(Log log, boolean readCommitted) {
    return readCommitted
        ? Math.max(log.stableEnd().offset(), log.startOffset())
        : log.highWatermark().offset();
  }

  private static int firstVersionOf(long timestamp) {
    if (timestamp >= EARLIEST) {
      return 1;
    }
    if (timestamp == MAX_TIMESTAMP) {
      return 7;
    }
    if (timestamp == EARLIEST_LOCAL) {
      return 8;
    }
    if (timestamp == LATEST_TIERED) {
      return 9;
    }
    return timestamp == EARLIEST_PENDING_UPLOAD ? 11 : Integer.MAX_VALUE;
  }

  private static FetchKey keyOf(ListOffsetsTopic topic, ListOffsetsPartition query) {
    return new FetchKey(topic.name(), Uuid.ZERO_UUID, query.partitionIndex());
  }
}
