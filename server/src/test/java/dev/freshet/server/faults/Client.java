package dev.freshet.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.client.BrokerConnection;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.RecordBatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Sends single requests, without retries, about topics that have one partition. */
final class Client {
  static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String GROUP = "readers";

  private final BrokerConnection connection;

  Client(BrokerConnection connection) {
    this.connection = connection;
  }

  static <T> T answer(CompletableFuture<T> future) {
    return future.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
  }

  void createTopic(String name, Map<String, String> configs) {
    var topic =
        new CreateTopicsRequestData.CreatableTopic()
            .setName(name)
            .setNumPartitions(1)
            .setReplicationFactor((short) 1);
    configs.forEach(
        (key, value) ->
            topic
                .configs()
                .add(
                    new CreateTopicsRequestData.CreatableTopicConfig()
                        .setName(key)
                        .setValue(value)));
    var request = new CreateTopicsRequestData();
    request.topics().add(topic);
    var response = answer(connection.send(request, 7, new CreateTopicsResponseData()));
    requireAccepted(response.topics().find(name).errorCode());
  }

  void deleteTopic(String name) {
    var request = new DeleteTopicsRequestData().setTopicNames(List.of(name));
    var response = answer(connection.send(request, 5, new DeleteTopicsResponseData()));
    requireAccepted(response.responses().iterator().next().errorCode());
  }

  CompletableFuture<PartitionProduceResponse> send(String topic, String value) {
    return send(topic, Batches.of(ManualClock.START_WALL_MS, null, value));
  }

  CompletableFuture<PartitionProduceResponse> send(String topic, RecordBatch batch) {
    return sendToEach(List.of(topic), batch).thenApply(answers -> answers.get(0));
  }

  /** In one request. */
  CompletableFuture<List<PartitionProduceResponse>> sendToEach(
      List<String> topics, RecordBatch batch) {
    var partition =
        new ProduceRequestData.PartitionProduceData()
            .setRecords(MemoryRecords.readableRecords(batch.bytes()));
    var request = new ProduceRequestData().setAcks((short) 1).setTimeoutMs(Integer.MAX_VALUE);
    for (String topic : topics) {
      var data = new ProduceRequestData.TopicProduceData().setName(topic);
      request.topicData().add(data.setPartitionData(List.of(partition)));
    }
    return connection
        .send(request, 9, new ProduceResponseData())
        .thenApply(
            response ->
                response.responses().stream()
                    .map(topic -> topic.partitionResponses().get(0))
                    .toList());
  }

  Errors produce(String topic, String value) {
    return Errors.forCode(answer(send(topic, value)).errorCode());
  }

  PartitionData fetch(String topic, long offset) {
    var partition =
        new FetchRequestData.FetchPartition().setFetchOffset(offset).setPartitionMaxBytes(1 << 24);
    var request =
        new FetchRequestData()
            .setTopics(
                List.of(
                    new FetchRequestData.FetchTopic()
                        .setTopic(topic)
                        .setPartitions(List.of(partition))));
    var response = answer(connection.send(request, 12, new FetchResponseData()));
    return response.responses().get(0).partitions().get(0);
  }

  /** Waits for a record at an offset of any of the topics, and gives their high watermarks. */
  CompletableFuture<List<Long>> awaitAny(List<String> topics, long offset) {
    var partition =
        new FetchRequestData.FetchPartition().setFetchOffset(offset).setPartitionMaxBytes(1 << 24);
    var request = new FetchRequestData().setMinBytes(1).setMaxWaitMs(Integer.MAX_VALUE);
    for (String topic : topics) {
      request
          .topics()
          .add(new FetchRequestData.FetchTopic().setTopic(topic).setPartitions(List.of(partition)));
    }
    return connection
        .send(request, 12, new FetchResponseData())
        .thenApply(
            response ->
                response.responses().stream()
                    .map(topic -> topic.partitions().get(0).highWatermark())
                    .toList());
  }

  CompletableFuture<Long> offsetOfMaxTimestamp(String topic) {
    var partition = new ListOffsetsRequestData.ListOffsetsPartition().setTimestamp(-3);
    var query =
        new ListOffsetsRequestData.ListOffsetsTopic()
            .setName(topic)
            .setPartitions(List.of(partition));
    return connection
        .send(
            new ListOffsetsRequestData().setTopics(List.of(query)),
            7,
            new ListOffsetsResponseData())
        .thenApply(response -> response.topics().get(0).partitions().get(0).offset());
  }

  /** The values in a topic's first segment. */
  List<String> values(String topic) {
    PartitionData fetched = fetch(topic, 0);
    requireAccepted(fetched.errorCode());
    List<String> values = new ArrayList<>();
    for (var batch : ((MemoryRecords) fetched.records()).batches()) {
      batch.ensureValid();
      batch.forEach(record -> values.add(Batches.text(record.value())));
    }
    return values;
  }

  /** Becomes the only member of the group, with a session of 10 s. */
  MemberClaim join() {
    var find = new FindCoordinatorRequestData().setKey(GROUP);
    Rig.eventually(
        () -> answer(connection.send(find, 3, new FindCoordinatorResponseData())).errorCode() == 0);
    var request =
        new JoinGroupRequestData()
            .setGroupId(GROUP)
            .setProtocolType("test")
            .setSessionTimeoutMs(10_000)
            .setRebalanceTimeoutMs(10_000);
    request.protocols().add(new JoinGroupRequestData.JoinGroupRequestProtocol().setName("any"));
    var joined = new AtomicReference<JoinGroupResponseData>();
    Rig.eventually(
        () -> {
          joined.set(answer(connection.send(request, 6, new JoinGroupResponseData())));
          request.setMemberId(joined.get().memberId());
          return joined.get().errorCode() == 0;
        });
    var member = new MemberClaim(joined.get().memberId(), null, joined.get().generationId());
    var sync =
        new SyncGroupRequestData()
            .setGroupId(GROUP)
            .setMemberId(member.memberId())
            .setGenerationId(member.generation());
    requireAccepted(answer(connection.send(sync, 4, new SyncGroupResponseData())).errorCode());
    return member;
  }

  Errors heartbeat(MemberClaim member) {
    var request =
        new HeartbeatRequestData()
            .setGroupId(GROUP)
            .setMemberId(member.memberId())
            .setGenerationId(member.generation());
    return Errors.forCode(
        answer(connection.send(request, 4, new HeartbeatResponseData())).errorCode());
  }

  int memberCount() {
    var request = new DescribeGroupsRequestData().setGroups(List.of(GROUP));
    var group =
        answer(connection.send(request, 5, new DescribeGroupsResponseData())).groups().get(0);
    requireAccepted(group.errorCode());
    return group.members().size();
  }

  CompletableFuture<Errors> commit(MemberClaim member, String topic, long offset) {
    var partition =
        new OffsetCommitRequestData.OffsetCommitRequestPartition().setCommittedOffset(offset);
    var request =
        new OffsetCommitRequestData()
            .setGroupId(GROUP)
            .setMemberId(member.memberId())
            .setGenerationIdOrMemberEpoch(member.generation())
            .setTopics(
                List.of(
                    new OffsetCommitRequestData.OffsetCommitRequestTopic()
                        .setName(topic)
                        .setPartitions(List.of(partition))));
    return connection
        .send(request, 8, new OffsetCommitResponseData())
        .thenApply(
            response -> Errors.forCode(response.topics().get(0).partitions().get(0).errorCode()));
  }

  private static void requireAccepted(short errorCode) {
    assertThat(Errors.forCode(errorCode)).isEqualTo(Errors.NONE);
  }
}
