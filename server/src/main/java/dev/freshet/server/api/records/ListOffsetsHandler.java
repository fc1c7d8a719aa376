package dev.freshet.server.api.records;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.RareLog;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogReader;
import java.io.IOException;
import java.util.HashSet;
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
    return new Api<>("ListOffsets", 2, 1, 11, 6, () -> new ListOffsetsRequestData(), this);
  }

  @Override
  public CompletableFuture<ListOffsetsResponseData> handle(
      Call call, ListOffsetsRequestData request) {
    Set<FetchKey> seen = new HashSet<>();
    Set<FetchKey> repeated = new HashSet<>();
    boolean readsRecords = false;
    for (ListOffsetsTopic topic : request.topics()) {
      for (ListOffsetsPartition query : topic.partitions()) {
        readsRecords |= query.timestamp() >= 0 || query.timestamp() == MAX_TIMESTAMP;
        if (!seen.add(keyOf(topic, query))) {
          repeated.add(keyOf(topic, query));
        }
      }
    }
    return CompletableFuture.supplyAsync(
        () -> answer(request, repeated, call.version()), readsRecords ? ioPool : Runnable::run);
  }

  private ListOffsetsResponseData answer(
      ListOffsetsRequestData request, Set<FetchKey> repeated, short version) {
    ListOffsetsResponseData response = new ListOffsetsResponseData();
    for (ListOffsetsTopic topic : request.topics()) {
      ListOffsetsTopicResponse answers = new ListOffsetsTopicResponse().setName(topic.name());
      response.topics().add(answers);
      for (ListOffsetsPartition query : topic.partitions()) {
        ListOffsetsPartitionResponse answer =
            new ListOffsetsPartitionResponse().setPartitionIndex(query.partitionIndex());
        Errors error =
            repeated.contains(keyOf(topic, query))
                ? Errors.INVALID_REQUEST
                : fill(answer, topic.name(), query, request.isolationLevel() == 1, version);
        answers.partitions().add(answer.setErrorCode(error.code()));
      }
    }
    return response;
  }

  private Errors fill(
      ListOffsetsPartitionResponse answer,
      String topic,
      ListOffsetsPartition query,
      boolean readCommitted,
      short version) {
    if (version < firstVersionOf(query.timestamp())) {
      return Errors.UNSUPPORTED_VERSION;
    }
    Partition partition = partitions.get(topic, query.partitionIndex());
    if (partition == null) {
      return Errors.UNKNOWN_TOPIC_OR_PARTITION;
    }
    Errors error = partition.check(query.currentLeaderEpoch());
    try {
      LogReader.Found found =
          error == Errors.NONE ? find(partition, query.timestamp(), readCommitted) : null;
      if (found != null) {
        answer.setOffset(found.offset()).setTimestamp(found.timestamp());
        answer.setLeaderEpoch(version >= 4 ? found.leaderEpoch() : -1);
      }
      return error;
    } catch (IOException e) {
      faults.warn("Cannot search " + partition.log().id().name() + ": " + e);
      return partition.storageError();
    }
  }

  private static LogReader.@Nullable Found find(
      Partition partition, long timestamp, boolean readCommitted) throws IOException {
    Log log = partition.log();
    long endOffset =
        readCommitted
            ? Math.max(log.stableEnd().offset(), log.startOffset())
            : log.highWatermark().offset();
    if (timestamp == LATEST) {
      return new LogReader.Found(endOffset, -1, partition.leaderEpoch());
    }
    if (timestamp == EARLIEST || timestamp == EARLIEST_LOCAL) {
      long offset = log.startOffset();
      return new LogReader.Found(
          offset,
          -1,
          offset < log.end().offset() ? log.epochs().epochAt(offset) : partition.leaderEpoch());
    }
    if (timestamp == LATEST_TIERED || timestamp == EARLIEST_PENDING_UPLOAD) {
      return null;
    }
    LogReader reader = partition.reader();
    LogReader.Found found =
        timestamp == MAX_TIMESTAMP ? reader.withMaxTimestamp() : reader.firstAtOrAfter(timestamp);
    return found != null && found.offset() < endOffset ? found : null;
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
