package dev.freshet.server.api.records;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.Leadership;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.runtime.KeyedLists;
import dev.freshet.server.runtime.RareLog;
import dev.freshet.storage.folder.LogStore;
import dev.freshet.storage.log.Log;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsPartition;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsTopic;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsPartitionResult;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsTopicResult;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * DeleteRecords. Its versions act alike. The new start offsets are durable on every live replica
 * before the answer; the segments below them go with the next pass of retention.
 */
final class DeleteRecordsHandler implements Handler<DeleteRecordsRequestData> {
  private static final long HIGH_WATERMARK = -1;

  private record Moved(Partition partition, DeleteRecordsPartitionResult answer) {}

  private final Partitions partitions;
  private final LogStore store;
  private final Executor ioPool;
  private final RareLog faults;

  DeleteRecordsHandler(Partitions partitions, LogStore store, Executor ioPool, RareLog faults) {
    this.partitions = partitions;
    this.store = store;
    this.ioPool = ioPool;
    this.faults = faults;
  }

  Api<DeleteRecordsRequestData> api() {
    return new Api<>(
        "DeleteRecords",
        21,
        0,
        2,
        2,
        () -> new DeleteRecordsRequestData(),
        this,
        () -> new DeleteRecordsGuard());
  }

  @Override
  public CompletableFuture<DeleteRecordsResponseData> handle(
      Call call, DeleteRecordsRequestData request) {
    return completedFuture(request).thenComposeAsync(this::answer, ioPool);
  }

  private CompletableFuture<DeleteRecordsResponseData> answer(DeleteRecordsRequestData request) {
    DeleteRecordsResponseData response = new DeleteRecordsResponseData();
    List<Moved> moved = new ArrayList<>();
    List<DeleteRecordsTopicResult> topics = new ArrayList<>();
    for (DeleteRecordsTopic topic : request.topics()) {
      DeleteRecordsTopicResult answers = new DeleteRecordsTopicResult().setName(topic.name());
      topics.add(answers);
      List<DeleteRecordsPartitionResult> results = new ArrayList<>();
      for (DeleteRecordsPartition wish : topic.partitions()) {
        DeleteRecordsPartitionResult answer =
            new DeleteRecordsPartitionResult()
                .setPartitionIndex(wish.partitionIndex())
                .setLowWatermark(-1);
        Partition partition = partitions.get(topic.name(), wish.partitionIndex());
        Errors error = moveStart(topic.name(), partition, wish, answer);
        results.add(answer.setErrorCode(error.code()));
        if (error == Errors.NONE) {
          moved.add(new Moved(requireNonNull(partition), answer));
        }
      }
      KeyedLists.fillNumbered(
          answers.partitions(),
          results,
          DeleteRecordsPartitionResult::partitionIndex,
          DeleteRecordsPartitionResult::setPartitionIndex);
    }
    KeyedLists.fill(
        response.topics(),
        topics,
        DeleteRecordsTopicResult::name,
        DeleteRecordsTopicResult::setName);
    try {
      if (!moved.isEmpty()) {
        store.writeCheckpoints();
      }
    } catch (IOException e) {
      faults.warn("Cannot store new start offsets: " + e);
      moved.forEach(each -> settle(each.answer(), Errors.KAFKA_STORAGE_ERROR));
      return completedFuture(response);
    }
    List<CompletableFuture<Void>> followed = new ArrayList<>();
    for (Moved each : moved) {
      Leadership leadership = each.partition().leadership();
      if (leadership != null) {
        followed.add(
            leadership
                .awaitDeletion(each.answer().lowWatermark(), request.timeoutMs())
                .thenAccept(outcome -> settle(each.answer(), outcome)));
      }
    }
    return Futures.allOf(followed).thenApply(done -> response);
  }

  private static void settle(DeleteRecordsPartitionResult answer, Errors outcome) {
    if (outcome != Errors.NONE) {
      answer.setLowWatermark(-1).setErrorCode(outcome.code());
    }
  }

  private Errors moveStart(
      String topic,
      @Nullable Partition partition,
      DeleteRecordsPartition wish,
      DeleteRecordsPartitionResult answer) {
    if (TopicNames.isInternal(topic)) {
      return Errors.INVALID_TOPIC_EXCEPTION;
    }
    if (partition == null) {
      return partitions.whyMissing(topic, wish.partitionIndex());
    }
    if (!partition.knowsCommittedEnd()) {
      return Errors.LEADER_NOT_AVAILABLE;
    }
    if (partition.settings().keepsEveryKey()) {
      return Errors.POLICY_VIOLATION;
    }
    Log log = partition.log();
    long committed = log.highWatermark().offset();
    long offset = wish.offset() == HIGH_WATERMARK ? committed : wish.offset();
    try {
      log.requireOnline();
      if (offset < 0 || offset > committed) {
        return Errors.OFFSET_OUT_OF_RANGE;
      }
      log.advanceStartOffset(offset);
    } catch (IOException e) {
      faults.warn("Cannot delete records of " + log.id().name() + ": " + e);
      return partition.storageError();
    }
    answer.setLowWatermark(log.startOffset());
    return Errors.NONE;
  }
}
