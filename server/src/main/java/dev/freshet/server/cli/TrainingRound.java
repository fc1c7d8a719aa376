package dev.freshet.server.cli;

import static dev.freshet.server.cli.BlockingClient.check;

import dev.freshet.storage.batch.BatchBuilder;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** The requests of a producer and a consumer, in the order and versions of a current client. */
final class TrainingRound {
  private static final String GROUP = "training";
  private static final int TIMEOUT_MS = 60_000;
  private static final long EARLIEST = -2;

  private final BlockingClient client;
  private final String topic;

  TrainingRound(BlockingClient client, String topic) {
    this.client = client;
    this.topic = topic;
  }

  void run() throws IOException {
    HealthCommand.ask(client);
    Uuid topicId = createTopic();
    produce(topicId);
    JoinGroupResponseData member = joinGroup();
    fetchOffsets(topicId);
    fetch(topicId);
    commitAndLeave(topicId, member);
  }

  private Uuid createTopic() throws IOException {
    var create = new CreateTopicsRequestData().setTimeoutMs(TIMEOUT_MS);
    create
        .topics()
        .add(
            new CreatableTopic()
                .setName(topic)
                .setNumPartitions(1)
                .setReplicationFactor((short) 1));
    check(client.call(create, 7, new CreateTopicsResponseData()).topics().find(topic).errorCode());

    var describe =
        new MetadataRequestData().setTopics(List.of(new MetadataRequestTopic().setName(topic)));
    var described = client.call(describe, 13, new MetadataResponseData()).topics().find(topic);
    check(described.errorCode());
    return described.topicId();
  }

  private void produce(Uuid topicId) throws IOException {
    var init = new InitProducerIdRequestData().setTransactionalId(null);
    check(client.call(init, 5, new InitProducerIdResponseData()).errorCode());

    var batch = new BatchBuilder(System.currentTimeMillis());
    batch.add(new byte[1], new byte[100]);
    var partition =
        new PartitionProduceData().setRecords(MemoryRecords.readableRecords(batch.build().bytes()));
    var request = new ProduceRequestData().setAcks((short) -1).setTimeoutMs(TIMEOUT_MS);
    request
        .topicData()
        .add(new TopicProduceData().setTopicId(topicId).setPartitionData(List.of(partition)));
    var response = client.call(request, 13, new ProduceResponseData());
    check(response.responses().iterator().next().partitionResponses().get(0).errorCode());
  }

  private JoinGroupResponseData joinGroup() throws IOException {
    var find = new FindCoordinatorRequestData().setCoordinatorKeys(List.of(GROUP));
    retry(
        () ->
            client
                .call(find, 6, new FindCoordinatorResponseData())
                .coordinators()
                .get(0)
                .errorCode());

    var join =
        new JoinGroupRequestData()
            .setGroupId(GROUP)
            .setSessionTimeoutMs(TIMEOUT_MS)
            .setRebalanceTimeoutMs(TIMEOUT_MS)
            .setProtocolType("consumer");
    join.protocols().add(new JoinGroupRequestProtocol().setName("range"));
    var member = new JoinGroupResponseData();
    retry(() -> client.call(join.setMemberId(member.memberId()), 9, member).errorCode());

    var sync =
        new SyncGroupRequestData()
            .setGroupId(GROUP)
            .setGenerationId(member.generationId())
            .setMemberId(member.memberId())
            .setProtocolType(member.protocolType())
            .setProtocolName(member.protocolName())
            .setAssignments(
                List.of(new SyncGroupRequestAssignment().setMemberId(member.memberId())));
    check(client.call(sync, 5, new SyncGroupResponseData()).errorCode());

    var heartbeat =
        new HeartbeatRequestData()
            .setGroupId(GROUP)
            .setGenerationId(member.generationId())
            .setMemberId(member.memberId());
    check(client.call(heartbeat, 4, new HeartbeatResponseData()).errorCode());
    return member;
  }

  private void fetchOffsets(Uuid topicId) throws IOException {
    var wanted = new OffsetFetchRequestTopics().setTopicId(topicId).setPartitionIndexes(List.of(0));
    var group = new OffsetFetchRequestGroup().setGroupId(GROUP).setTopics(List.of(wanted));
    var committed = new OffsetFetchRequestData().setGroups(List.of(group));
    check(client.call(committed, 10, new OffsetFetchResponseData()).groups().get(0).errorCode());

    var partition = new ListOffsetsPartition().setTimestamp(EARLIEST);
    var list =
        new ListOffsetsRequestData()
            .setReplicaId(-1)
            .setTopics(
                List.of(new ListOffsetsTopic().setName(topic).setPartitions(List.of(partition))));
    var listed = client.call(list, 10, new ListOffsetsResponseData());
    check(listed.topics().get(0).partitions().get(0).errorCode());
  }

  /** Opens a session that gets the record, then waits in it for more. */
  private void fetch(Uuid topicId) throws IOException {
    var partition = new FetchPartition().setPartitionMaxBytes(1 << 20);
    var request =
        new FetchRequestData()
            .setMaxWaitMs(10)
            .setMinBytes(1)
            .setSessionEpoch(0)
            .setTopics(
                List.of(new FetchTopic().setTopicId(topicId).setPartitions(List.of(partition))));
    var response = client.call(request, 18, new FetchResponseData());
    check(response.errorCode());
    check(response.responses().get(0).partitions().get(0).errorCode());

    partition.setFetchOffset(1);
    request.setSessionId(response.sessionId()).setSessionEpoch(1);
    check(client.call(request, 18, new FetchResponseData()).errorCode());
  }

  private void commitAndLeave(Uuid topicId, JoinGroupResponseData member) throws IOException {
    var offset = new OffsetCommitRequestPartition().setCommittedOffset(1);
    var commit =
        new OffsetCommitRequestData()
            .setGroupId(GROUP)
            .setGenerationIdOrMemberEpoch(member.generationId())
            .setMemberId(member.memberId())
            .setTopics(
                List.of(
                    new OffsetCommitRequestTopic()
                        .setTopicId(topicId)
                        .setPartitions(List.of(offset))));
    var committed = client.call(commit, 10, new OffsetCommitResponseData());
    check(committed.topics().get(0).partitions().get(0).errorCode());

    var leave =
        new LeaveGroupRequestData()
            .setGroupId(GROUP)
            .setMembers(List.of(new MemberIdentity().setMemberId(member.memberId())));
    check(client.call(leave, 5, new LeaveGroupResponseData()).errorCode());
  }

  /** Repeats a request for as long as the broker asks for that, within the client's deadline. */
  private static void retry(Attempt attempt) throws IOException {
    while (true) {
      short errorCode = attempt.errorCode();
      switch (Errors.forCode(errorCode)) {
        case COORDINATOR_NOT_AVAILABLE,
            COORDINATOR_LOAD_IN_PROGRESS,
            NOT_COORDINATOR,
            MEMBER_ID_REQUIRED ->
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        default -> {
          check(errorCode);
          return;
        }
      }
    }
  }

  private interface Attempt {
    short errorCode() throws IOException;
  }
}
