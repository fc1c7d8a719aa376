package dev.freshet.server.api.records;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.ApiTable;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.KeyedLists;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * Produce. Version 4 knows KAFKA_STORAGE_ERROR; 7 allows zstd; 8 says which records are at fault;
 * 11 knows TRANSACTION_ABORTABLE; 12 adds partitions to a transaction by itself; 13 names topics by
 * id.
 */
final class ProduceHandler implements Handler<ProduceRequestData> {
  private final Partitions partitions;
  private final ProduceTools tools;

  ProduceHandler(Partitions partitions, ProduceTools tools) {
    this.partitions = partitions;
    this.tools = tools;
  }

  Api<ProduceRequestData> api() {
    return new Api<>(
        "Produce",
        ApiTable.PRODUCE_KEY,
        3,
        13,
        9,
        () -> new ProduceRequestData(),
        this,
        () -> new ProduceGuard());
  }

  @Override
  public CompletableFuture<ProduceResponseData> handle(Call call, ProduceRequestData request) {
    boolean byId = call.version() >= 13;
    boolean validAcks = request.acks() >= -1 && request.acks() <= 1;
    ProduceResponseData response = new ProduceResponseData();
    Production production = new Production(call, request.acks() != 0, response, tools);
    List<TopicProduceResponse> topics = new ArrayList<>(request.topicData().size());
    for (TopicProduceData topic : request.topicData()) {
      TopicProduceResponse answers =
          new TopicProduceResponse().setName(topic.name()).setTopicId(topic.topicId());
      topics.add(answers);
      for (PartitionProduceData data : topic.partitionData()) {
        PartitionProduceResponse answer =
            new PartitionProduceResponse().setIndex(data.index()).setBaseOffset(-1);
        answers.partitionResponses().add(answer);
        Partition partition =
            byId
                ? partitions.get(topic.topicId(), data.index())
                : partitions.get(topic.name(), data.index());
        if (partition == null) {
          Errors missing =
              byId ? partitions.whyMissing(topic.topicId()) : Errors.UNKNOWN_TOPIC_OR_PARTITION;
          answer.setErrorCode(missing.code());
        } else if (!validAcks) {
          answer.setErrorCode(Errors.INVALID_REQUIRED_ACKS.code());
        } else if (TopicNames.isInternal(partition.log().id().topic())) {
          answer
              .setErrorCode(Errors.INVALID_TOPIC_EXCEPTION.code())
              .setErrorMessage("Clients cannot write to an internal topic");
        } else if (!production.claim(partition)) {
          answer
              .setErrorCode(Errors.INVALID_REQUEST.code())
              .setErrorMessage("The request lists the partition more than once");
        } else {
          ByteBuffer bytes =
              data.records() instanceof MemoryRecords sent ? sent.buffer() : ByteBuffer.allocate(0);
          production.write(
              new PartitionWrite(
                  partition, bytes, call.version(), request.transactionalId(), answer, tools));
        }
      }
    }
    KeyedLists.fill(
        response.responses(), topics, TopicProduceResponse::name, TopicProduceResponse::setName);
    return production.finish();
  }
}
