package dev.freshet.server.api.records;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import dev.freshet.storage.log.ProducerState;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeProducersRequestData.TopicRequest;
import org.apache.kafka.common.message.DescribeProducersResponseData;
import org.apache.kafka.common.message.DescribeProducersResponseData.PartitionResponse;
import org.apache.kafka.common.message.DescribeProducersResponseData.TopicResponse;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** DescribeProducers: the producers that each partition remembers, and their open transactions. */
final class DescribeProducersHandler implements Handler<DescribeProducersRequestData> {
  private final Partitions partitions;

  DescribeProducersHandler(Partitions partitions) {
    this.partitions = partitions;
  }

  Api<DescribeProducersRequestData> api() {
    return new Api<>(
        "DescribeProducers",
        61,
        0,
        0,
        0,
        () -> new DescribeProducersRequestData(),
        this,
        () -> new DescribeProducersGuard());
  }

  @Override
  public CompletableFuture<DescribeProducersResponseData> handle(
      Call call, DescribeProducersRequestData request) {
    DescribeProducersResponseData response = new DescribeProducersResponseData();
    Set<Partition> described = new HashSet<>();
    for (TopicRequest topic : request.topics()) {
      TopicResponse answers = new TopicResponse().setName(topic.name());
      response.topics().add(answers);
      for (int index : topic.partitionIndexes()) {
        Partition partition = partitions.replica(topic.name(), index);
        if (partition == null || described.add(partition)) {
          answers
              .partitions()
              .add(
                  describe(
                          partition,
                          partition == null
                              ? partitions.whyMissing(topic.name(), index)
                              : partition.check(-1))
                      .setPartitionIndex(index));
        }
      }
    }
    return completedFuture(response);
  }

  private static PartitionResponse describe(@Nullable Partition partition, Errors error) {
    PartitionResponse answer = new PartitionResponse().setErrorCode(error.code());
    if (partition == null || error != Errors.NONE) {
      return answer.setErrorMessage(error.message());
    }
    for (ProducerState state : partition.log().producers().all()) {
      answer
          .activeProducers()
          .add(
              new DescribeProducersResponseData.ProducerState()
                  .setProducerId(state.producerId())
                  .setProducerEpoch(state.epoch())
                  .setLastSequence(state.last().lastSequence())
                  .setLastTimestamp(state.lastTimestamp())
                  .setCoordinatorEpoch(state.coordinatorEpoch())
                  .setCurrentTxnStartOffset(state.transactionOffset()));
    }
    return answer;
  }
}
