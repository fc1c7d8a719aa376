package dev.freshet.server.replication;

import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.RecordBatch;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsPartition;
import org.apache.kafka.common.message.DeleteRecordsRequestData.DeleteRecordsTopic;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsPartitionResult;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** What clients ask a node about the one partition of a topic. */
final class Requests {
  static final int TIMEOUT_MS = 5000;

  private Requests() {}

  static CompletableFuture<PartitionProduceResponse> produce(
      Node node, String topic, int acks, String key, String value) {
    return produce(node, topic, acks, Batches.of(node.scheduler.wallMs(), key, value));
  }

  static CompletableFuture<PartitionProduceResponse> produce(
      Node node, String topic, int acks, RecordBatch batch) {
    var request = new ProduceRequestData().setAcks((short) acks).setTimeoutMs(TIMEOUT_MS);
    request.setTransactionalId(batch.isTransactional() ? "transaction" : null);
    var data = new PartitionProduceData().setRecords(MemoryRecords.readableRecords(batch.bytes()));
    request.topicData().add(new TopicProduceData().setName(topic).setPartitionData(List.of(data)));
    return node.handle(request, 11)
        .thenApply(
            answer ->
                ((ProduceResponseData) answer)
                    .responses()
                    .iterator()
                    .next()
                    .partitionResponses()
                    .get(0));
  }

  static FetchRequestData fetchOf(Uuid topicId, long offset) {
    var partition = new FetchPartition().setFetchOffset(offset).setPartitionMaxBytes(1 << 20);
    return new FetchRequestData()
        .setTopics(List.of(new FetchTopic().setTopicId(topicId).setPartitions(List.of(partition))));
  }

  static CompletableFuture<PartitionData> fetch(Node node, FetchRequestData request) {
    return node.handle(request, 17)
        .thenApply(answer -> ((FetchResponseData) answer).responses().get(0).partitions().get(0));
  }

  static CompletableFuture<ListOffsetsPartitionResponse> endOffset(Node node, String topic) {
    var query =
        new ListOffsetsTopic()
            .setName(topic)
            .setPartitions(List.of(new ListOffsetsPartition().setTimestamp(-1)));
    return node.handle(new ListOffsetsRequestData().setReplicaId(-1).setTopics(List.of(query)), 9)
        .thenApply(
            answer -> ((ListOffsetsResponseData) answer).topics().get(0).partitions().get(0));
  }

  static CompletableFuture<EpochEndOffset> endOfEpoch(Node node, String topic, int epoch) {
    var request = new OffsetForLeaderEpochRequestData();
    request
        .topics()
        .add(
            new OffsetForLeaderTopic()
                .setTopic(topic)
                .setPartitions(List.of(new OffsetForLeaderPartition().setLeaderEpoch(epoch))));
    return node.handle(request, 4)
        .thenApply(
            answer ->
                ((OffsetForLeaderEpochResponseData) answer)
                    .topics()
                    .find(topic)
                    .partitions()
                    .get(0));
  }

  static CompletableFuture<DeleteRecordsPartitionResult> deleteBefore(
      Node node, String topic, long offset) {
    var wish =
        new DeleteRecordsTopic()
            .setName(topic)
            .setPartitions(List.of(new DeleteRecordsPartition().setOffset(offset)));
    return node.handle(
            new DeleteRecordsRequestData().setTimeoutMs(TIMEOUT_MS).setTopics(List.of(wish)), 2)
        .thenApply(
            answer ->
                ((DeleteRecordsResponseData) answer).topics().find(topic).partitions().find(0));
  }
}
