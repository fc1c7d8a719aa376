package dev.freshet.compat.access;

import dev.freshet.compat.harness.Batch;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTopic;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTopicCollection;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTransaction;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.ReplicaState;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestPartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestPartition;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestTopic;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarker;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarkerTopic;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * What the requests of the matrix are about, and those requests. Each suits the version it is
 * given. Those that would change much are made to fail after they have been authorized.
 */
record Scene(Topic topic) {
  static final String TOPIC = "orders";
  static final String GROUP = "billing";
  static final String TRANSACTION = "checkout";

  /** No producer has this id. */
  private static final long STRANGER = 987_654;

  ApiMessage produce(int version) {
    return Requests.produce(topic, 0, Batch.of("a").bytes());
  }

  ApiMessage produceInTransaction(int version) {
    byte[] batch =
        Batch.of("a")
            .producer(STRANGER, 0, 0)
            .damageHeader(header -> header.putShort(Batch.ATTRIBUTES_AT, (short) 0x10))
            .bytes();
    return Requests.produce(topic, 0, batch).setTransactionalId(TRANSACTION);
  }

  FetchRequestData fetch(int version) {
    return Requests.fetch(topic, Requests.readFrom(0, 0));
  }

  ApiMessage fetchAsFollower(int version) {
    FetchRequestData request = fetch(version);
    return version >= 15
        ? request.setReplicaState(new ReplicaState().setReplicaId(7))
        : request.setReplicaId(7);
  }

  ApiMessage listOffsets(int version) {
    return Requests.listOffsets(TOPIC, 0, Requests.LATEST);
  }

  ApiMessage deleteRecords(int version) {
    return Requests.deleteRecords(topic, 0, 0);
  }

  ApiMessage offsetForLeaderEpoch(int version) {
    var request = new OffsetForLeaderEpochRequestData();
    request
        .topics()
        .add(
            new OffsetForLeaderTopic()
                .setTopic(TOPIC)
                .setPartitions(List.of(new OffsetForLeaderPartition())));
    return request;
  }

  ApiMessage describeProducers(int version) {
    var asked =
        new DescribeProducersRequestData.TopicRequest()
            .setName(TOPIC)
            .setPartitionIndexes(List.of(0));
    var request = new DescribeProducersRequestData();
    request.topics().add(asked);
    return request;
  }

  static MetadataRequestData metadata(String name) {
    return new MetadataRequestData().setTopics(List.of(new MetadataRequestTopic().setName(name)));
  }

  ApiMessage metadataById(int version) {
    return new MetadataRequestData()
        .setTopics(List.of(new MetadataRequestTopic().setName(null).setTopicId(topic.id())));
  }

  ApiMessage describeTopicPartitions(int version) {
    return new DescribeTopicPartitionsRequestData()
        .setTopics(List.of(new DescribeTopicPartitionsRequestData.TopicRequest().setName(TOPIC)));
  }

  static CreateTopicsRequestData createTopic(String name) {
    var request = new CreateTopicsRequestData().setValidateOnly(true);
    request
        .topics()
        .add(
            new CreatableTopic().setName(name).setNumPartitions(1).setReplicationFactor((short) 1));
    return request;
  }

  static ApiMessage deleteTopic(String name, int version) {
    var request = new DeleteTopicsRequestData().setTimeoutMs(60_000);
    return version >= 6
        ? request.setTopics(List.of(new DeleteTopicState().setName(name)))
        : request.setTopicNames(List.of(name));
  }

  ApiMessage createPartitions(int version) {
    var request = new CreatePartitionsRequestData().setValidateOnly(true).setTimeoutMs(60_000);
    request
        .topics()
        .add(new CreatePartitionsTopic().setName(TOPIC).setCount(2).setAssignments(null));
    return request;
  }

  static ApiMessage findCoordinator(int type, String key, int version) {
    var request = new FindCoordinatorRequestData().setKeyType((byte) type);
    return version >= 4 ? request.setCoordinatorKeys(List.of(key)) : request.setKey(key);
  }

  ApiMessage offsetCommit(int version) {
    var asked =
        new OffsetCommitRequestTopic()
            .setName(TOPIC)
            .setTopicId(topic.id())
            .setPartitions(List.of(new OffsetCommitRequestPartition()));
    return new OffsetCommitRequestData().setGroupId(GROUP).setTopics(List.of(asked));
  }

  ApiMessage offsetFetch(int version) {
    if (version < 8) {
      return new OffsetFetchRequestData()
          .setGroupId(GROUP)
          .setTopics(
              List.of(
                  new OffsetFetchRequestTopic().setName(TOPIC).setPartitionIndexes(List.of(0))));
    }
    var asked =
        new OffsetFetchRequestTopics()
            .setName(TOPIC)
            .setTopicId(topic.id())
            .setPartitionIndexes(List.of(0));
    return new OffsetFetchRequestData()
        .setGroups(
            List.of(new OffsetFetchRequestGroup().setGroupId(GROUP).setTopics(List.of(asked))));
  }

  ApiMessage offsetDelete(int version) {
    var request = new OffsetDeleteRequestData().setGroupId(GROUP);
    request
        .topics()
        .add(
            new OffsetDeleteRequestTopic()
                .setName(TOPIC)
                .setPartitions(List.of(new OffsetDeleteRequestPartition().setPartitionIndex(9))));
    return request;
  }

  ApiMessage joinGroup(int version) {
    var request =
        new JoinGroupRequestData()
            .setGroupId(GROUP)
            .setProtocolType("consumer")
            .setSessionTimeoutMs(1);
    request.protocols().add(new JoinGroupRequestProtocol().setName("range"));
    return request;
  }

  ApiMessage leaveGroup(int version) {
    var request = new LeaveGroupRequestData().setGroupId(GROUP);
    return version >= 3
        ? request.setMembers(List.of(new MemberIdentity().setMemberId("m")))
        : request.setMemberId("m");
  }

  ApiMessage consumerHeartbeat(int version) {
    return new ConsumerGroupHeartbeatRequestData()
        .setGroupId(GROUP)
        .setMemberId("m")
        .setMemberEpoch(5)
        .setSubscribedTopicNames(List.of(TOPIC));
  }

  /** Only a join may bring a topology. */
  static ApiMessage streamsHeartbeat() {
    var reader = new StreamsGroupHeartbeatRequestData.Subtopology().setSourceTopics(List.of(TOPIC));
    return new StreamsGroupHeartbeatRequestData()
        .setGroupId(GROUP)
        .setMemberId("m")
        .setMemberEpoch(5)
        .setTopology(
            new StreamsGroupHeartbeatRequestData.Topology().setSubtopologies(List.of(reader)));
  }

  static ApiMessage initProducerId(String transactionalId) {
    return new InitProducerIdRequestData()
        .setTransactionalId(transactionalId)
        .setTransactionTimeoutMs(60_000);
  }

  ApiMessage addPartitionsToTxn(int version) {
    var topics = new AddPartitionsToTxnTopicCollection();
    topics.add(new AddPartitionsToTxnTopic().setName(TOPIC).setPartitions(List.of(0)));
    var request = new AddPartitionsToTxnRequestData();
    if (version < 4) {
      return request
          .setV3AndBelowTransactionalId(TRANSACTION)
          .setV3AndBelowProducerId(STRANGER)
          .setV3AndBelowTopics(topics);
    }
    request
        .transactions()
        .add(
            new AddPartitionsToTxnTransaction()
                .setTransactionalId(TRANSACTION)
                .setProducerId(STRANGER)
                .setTopics(topics));
    return request;
  }

  ApiMessage addOffsetsToTxn(int version) {
    return new AddOffsetsToTxnRequestData()
        .setTransactionalId(TRANSACTION)
        .setProducerId(STRANGER)
        .setGroupId(GROUP);
  }

  ApiMessage endTxn(int version) {
    return new EndTxnRequestData().setTransactionalId(TRANSACTION).setProducerId(STRANGER);
  }

  ApiMessage txnOffsetCommit(int version) {
    var asked =
        new TxnOffsetCommitRequestTopic()
            .setName(TOPIC)
            .setTopicId(topic.id())
            .setPartitions(List.of(new TxnOffsetCommitRequestPartition().setPartitionIndex(9)));
    return new TxnOffsetCommitRequestData()
        .setTransactionalId(TRANSACTION)
        .setProducerId(STRANGER)
        .setGroupId(GROUP)
        .setTopics(List.of(asked));
  }

  ApiMessage writeTxnMarkers(int version) {
    var asked = new WritableTxnMarkerTopic().setName(TOPIC).setPartitionIndexes(List.of(9));
    return new WriteTxnMarkersRequestData()
        .setMarkers(
            List.of(new WritableTxnMarker().setProducerId(STRANGER).setTopics(List.of(asked))));
  }
}
