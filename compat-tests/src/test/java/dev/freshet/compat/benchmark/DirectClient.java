package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.GroupRequests;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.ListOffsetsRequest;

/**
 * One request at a time, in the versions that the stock client uses but without its retries and
 * pauses, which would blur a timing. An error in an answer is thrown as Kafka's exception for it.
 */
final class DirectClient implements Closeable {
  static final short PRODUCE_VERSION = 13;
  private static final short FETCH_VERSION = 18;
  private static final short LIST_OFFSETS_VERSION = 11;
  private static final short METADATA_VERSION = 13;
  private static final short INIT_VERSION = 5;
  private static final short FIND_VERSION = 3;
  private static final int TIMEOUT_MS = 120_000;

  private final Connection connection;

  DirectClient(InetSocketAddress address) throws IOException {
    connection = new Connection(address);
  }

  /** Returns an acks=all request that adds the batch to each of the partitions. */
  static ProduceRequestData produceRequest(
      LoadTopic topic, IntStream partitions, MemoryRecords batch) {
    var request = new ProduceRequestData().setAcks((short) -1).setTimeoutMs(TIMEOUT_MS);
    List<PartitionProduceData> data =
        partitions.mapToObj(i -> new PartitionProduceData().setIndex(i).setRecords(batch)).toList();
    request.topicData().add(new TopicProduceData().setTopicId(topic.id()).setPartitionData(data));
    return request;
  }

  /** Asks for the brokers and no topics. */
  void metadata() throws IOException {
    var request = new MetadataRequestData().setTopics(List.of());
    check(connection.call(request, METADATA_VERSION, new MetadataResponseData()).errorCode());
  }

  void produceToEachPartition(LoadTopic topic, MemoryRecords batch) throws IOException {
    produce(topic, IntStream.range(0, topic.partitions()), batch);
  }

  void produce(LoadTopic topic, IntStream partitions, MemoryRecords batch) throws IOException {
    var request = produceRequest(topic, partitions, batch);
    var response = connection.call(request, PRODUCE_VERSION, new ProduceResponseData());
    response.responses().iterator().next().partitionResponses().forEach(p -> check(p.errorCode()));
  }

  /** Returns records that are valid until the next call, and may end in part of a batch. */
  MemoryRecords fetch(LoadTopic topic, int partition, long offset, int maxBytes)
      throws IOException {
    var from =
        new FetchPartition()
            .setPartition(partition)
            .setFetchOffset(offset)
            .setPartitionMaxBytes(maxBytes);
    var request =
        new FetchRequestData()
            .setMinBytes(1)
            .setMaxBytes(maxBytes)
            .setTopics(
                List.of(new FetchTopic().setTopicId(topic.id()).setPartitions(List.of(from))));
    var response = connection.call(request, FETCH_VERSION, new FetchResponseData());
    check(response.errorCode());
    var answer = response.responses().get(0).partitions().get(0);
    check(answer.errorCode());
    return (MemoryRecords) answer.records();
  }

  /** Returns the end offsets, indexed by partition. */
  long[] endOffsets(LoadTopic topic) throws IOException {
    var asked = new ListOffsetsTopic().setName(topic.name());
    for (int i = 0; i < topic.partitions(); i++) {
      asked
          .partitions()
          .add(
              new ListOffsetsPartition()
                  .setPartitionIndex(i)
                  .setTimestamp(ListOffsetsRequest.LATEST_TIMESTAMP));
    }
    var request =
        new ListOffsetsRequestData()
            .setReplicaId(ListOffsetsRequest.CONSUMER_REPLICA_ID)
            .setTimeoutMs(TIMEOUT_MS)
            .setTopics(List.of(asked));
    var response = connection.call(request, LIST_OFFSETS_VERSION, new ListOffsetsResponseData());
    long[] offsets = new long[topic.partitions()];
    for (var answer : response.topics().get(0).partitions()) {
      check(answer.errorCode());
      offsets[answer.partitionIndex()] = answer.offset();
    }
    return offsets;
  }

  /** Checks that the partition holds, at the offset, the records of a batch that was sent. */
  void checkHolds(LoadTopic topic, int partition, long offset, MemoryRecords sent)
      throws IOException {
    var stored = fetch(topic, partition, offset, sent.sizeInBytes()).firstBatch();
    assertThat(stored).as("the batch at offset %d of partition %d", offset, partition).isNotNull();
    stored.ensureValid();
    assertThat(stored.baseOffset()).isEqualTo(offset);
    assertThat(stored.checksum())
        .as("the stored batch's checksum")
        .isEqualTo(sent.firstBatch().checksum());
  }

  /** Waits, if need be, until the broker has ids to give. */
  long newProducerId() throws IOException {
    var request = new InitProducerIdRequestData().setTransactionalId(null);
    return callWhenReady(
            request,
            INIT_VERSION,
            new InitProducerIdResponseData(),
            InitProducerIdResponseData::errorCode)
        .producerId();
  }

  void awaitGroupCoordinator() throws IOException {
    var request = new FindCoordinatorRequestData().setKey("any");
    callWhenReady(
        request,
        FIND_VERSION,
        new FindCoordinatorResponseData(),
        FindCoordinatorResponseData::errorCode);
  }

  /** Waits, if need be, until the group's coordinator has loaded. Returns the member's epoch. */
  int heartbeat(ConsumerGroupHeartbeatRequestData request) throws IOException {
    return callWhenReady(
            request,
            GroupRequests.HEARTBEAT_VERSION,
            new ConsumerGroupHeartbeatResponseData(),
            ConsumerGroupHeartbeatResponseData::errorCode)
        .memberEpoch();
  }

  void commit(OffsetCommitRequestData request) throws IOException {
    var response =
        connection.call(request, GroupRequests.COMMIT_VERSION, new OffsetCommitResponseData());
    GroupRequests.errorOf(response).maybeThrow();
  }

  private <T extends ApiMessage> T callWhenReady(
      ApiMessage request, short version, T response, Function<T, Short> errorCode)
      throws IOException {
    var waited = new Stopwatch();
    Errors error;
    do {
      error = Errors.forCode(errorCode.apply(connection.call(request, version, response)));
    } while (error.exception() instanceof RetriableException && waited.millis() < TIMEOUT_MS);
    error.maybeThrow();
    return response;
  }

  static void check(short errorCode) {
    if (errorCode != Errors.NONE.code()) {
      throw Errors.forCode(errorCode).exception();
    }
  }

  @Override
  public void close() throws IOException {
    connection.close();
  }
}
