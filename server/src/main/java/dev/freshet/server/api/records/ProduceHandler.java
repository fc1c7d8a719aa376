package dev.freshet.server.api.records;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.ApiTable;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.api.Peer;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.KeyedLists;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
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
 * 10 tells a client the current leader; 11 knows TRANSACTION_ABORTABLE; 12 adds partitions to a
 * transaction by itself; 13 names topics by id.
 */
final class ProduceHandler implements Handler<ProduceRequestData> {
  private final Partitions partitions;
  private final Supplier<MetadataImage> image;
  private final boolean clustered;
  private final ProduceTools tools;

  ProduceHandler(Partitions partitions, Supplier<MetadataImage> image, ProduceTools tools) {
    this.image = image;
    clustered = image.get().brokerConfig().cluster().isClustered();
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
    Production production =
        new Production(call, request.acks(), request.timeoutMs(), response, tools);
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
              byId
                  ? partitions.whyMissing(topic.topicId(), data.index())
                  : partitions.whyMissing(topic.name(), data.index());
          answer.setErrorCode(missing.code());
        } else if (!validAcks) {
          answer.setErrorCode(Errors.INVALID_REQUIRED_ACKS.code());
        } else if (TopicNames.isInternal(partition.log().id().topic())) {
          answer
              .setErrorCode(Errors.INVALID_TOPIC_EXCEPTION.code())
              .setErrorMessage("Clients cannot write to an internal topic");
        } else if (request.acks() == -1 && !partition.hasEnoughReplicas()) {
          answer
              .setErrorCode(Errors.NOT_ENOUGH_REPLICAS.code())
              .setErrorMessage("Fewer replicas are in sync than min.insync.replicas");
        } else if (!production.claim(partition)) {
          answer
              .setErrorCode(Errors.INVALID_REQUEST.code())
              .setErrorMessage("The request lists the partition more than once");
        } else {
          ByteBuffer bytes =
              data.records() instanceof MemoryRecords sent ? sent.buffer() : ByteBuffer.allocate(0);
          production.add(
              new PartitionWrite(
                  partition, bytes, call.version(), request.transactionalId(), answer, tools));
        }
      }
    }
    KeyedLists.fill(
        response.responses(), topics, TopicProduceResponse::name, TopicProduceResponse::setName);
    CompletableFuture<ProduceResponseData> answer = production.finish();
    return clustered && call.version() >= 10
        ? answer.thenApply(done -> withLeaders(done, call.peer()))
        : answer;
  }

  private ProduceResponseData withLeaders(ProduceResponseData response, Peer peer) {
    for (TopicProduceResponse topic : response.responses()) {
      for (PartitionProduceResponse answer : topic.partitionResponses()) {
        LeaderHint hint =
            LeaderHint.after(
                answer.errorCode(),
                image.get(),
                topic.name(),
                topic.topicId(),
                answer.index(),
                peer);
        if (hint != null) {
          answer.currentLeader().setLeaderId(hint.leaderId()).setLeaderEpoch(hint.leaderEpoch());
          if (response.nodeEndpoints().find(hint.leaderId()) == null) {
            var node =
                new ProduceResponseData.NodeEndpoint()
                    .setNodeId(hint.leaderId())
                    .setRack(hint.rack());
            response
                .nodeEndpoints()
                .add(node.setHost(hint.endpoint().host()).setPort(hint.endpoint().port()));
          }
        }
      }
    }
    return response;
  }
}
