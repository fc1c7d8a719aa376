package dev.freshet.server.api.quorum;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.config.Address;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.quorum.Quorum;
import dev.freshet.server.quorum.QuorumStatus;
import dev.freshet.server.quorum.QuorumStatus.Replica;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DescribeQuorumRequestData;
import org.apache.kafka.common.message.DescribeQuorumResponseData;
import org.apache.kafka.common.message.DescribeQuorumResponseData.Listener;
import org.apache.kafka.common.message.DescribeQuorumResponseData.Node;
import org.apache.kafka.common.message.DescribeQuorumResponseData.PartitionData;
import org.apache.kafka.common.message.DescribeQuorumResponseData.ReplicaState;
import org.apache.kafka.common.message.DescribeQuorumResponseData.TopicData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * DescribeQuorum. Version 1 adds times, and 2 directory ids and addresses. An offset here is the
 * number of metadata entries that a node has. A single node is a quorum of one.
 */
final class QuorumDescription {
  static final String NO_LEADER = "The quorum has no leader that this broker can reach.";

  private static final String TOPIC = "__cluster_metadata";

  private final Controller controller;
  private final @Nullable Quorum quorum;

  QuorumDescription(Controller controller, @Nullable Quorum quorum) {
    this.controller = controller;
    this.quorum = quorum;
  }

  CompletableFuture<DescribeQuorumResponseData> answer(
      DescribeQuorumRequestData request, short version) {
    if (!asksForTheMetadataLog(request)) {
      return completedFuture(unknown(request));
    }
    return (quorum == null ? completedFuture(ofSingleNode()) : quorum.describe())
        .thenApply(status -> describe(status, version))
        .exceptionally(failure -> refusal(Errors.REQUEST_TIMED_OUT, NO_LEADER));
  }

  static DescribeQuorumResponseData refusal(Errors error, String message) {
    return new DescribeQuorumResponseData().setErrorCode(error.code()).setErrorMessage(message);
  }

  private static boolean asksForTheMetadataLog(DescribeQuorumRequestData request) {
    var topics = request.topics();
    return topics.size() == 1
        && topics.get(0).topicName().equals(TOPIC)
        && topics.get(0).partitions().size() == 1
        && topics.get(0).partitions().get(0).partitionIndex() == 0;
  }

  private static DescribeQuorumResponseData unknown(DescribeQuorumRequestData request) {
    Errors error = Errors.UNKNOWN_TOPIC_OR_PARTITION;
    var response = new DescribeQuorumResponseData();
    for (var asked : request.topics()) {
      var topic = new TopicData().setTopicName(asked.topicName());
      for (var partition : asked.partitions()) {
        topic
            .partitions()
            .add(
                new PartitionData()
                    .setPartitionIndex(partition.partitionIndex())
                    .setErrorCode(error.code())
                    .setErrorMessage(error.message()));
      }
      response.topics().add(topic);
    }
    return response;
  }

  private QuorumStatus ofSingleNode() {
    int nodeId = controller.image().brokerConfig().nodeId();
    BrokerImage self = controller.image().broker(nodeId);
    String home = controller.image().brokerConfig().metadataLogDir().toString();
    Uuid directoryId = Uuid.ZERO_UUID;
    for (var folder : (self == null ? Map.<Uuid, String>of() : self.directories()).entrySet()) {
      directoryId = folder.getValue().equals(home) ? folder.getKey() : directoryId;
    }
    long sequence = controller.sequence();
    long nowMs = System.currentTimeMillis();
    var voter = new Replica(nodeId, directoryId, null, sequence, nowMs, nowMs);
    return new QuorumStatus(nodeId, 0, sequence, List.of(voter), List.of());
  }

  private DescribeQuorumResponseData describe(QuorumStatus status, short version) {
    var partition =
        new PartitionData()
            .setLeaderId(status.leaderId())
            .setLeaderEpoch((int) status.term())
            .setHighWatermark(status.lastSequence())
            .setCurrentVoters(states(status.voters(), version))
            .setObservers(states(status.observers(), version));
    var response = new DescribeQuorumResponseData();
    response.topics().add(new TopicData().setTopicName(TOPIC).setPartitions(List.of(partition)));
    BrokerConfig config = controller.image().brokerConfig();
    for (Replica voter : status.voters()) {
      Address address = voter.address();
      if (version >= 2 && address != null) {
        var node = new Node().setNodeId(voter.nodeId());
        node.listeners()
            .add(
                new Listener()
                    .setName(config.cluster().controllerListener())
                    .setHost(address.host())
                    .setPort(address.port()));
        response.nodes().add(node);
      }
    }
    return response;
  }

  private static List<ReplicaState> states(List<Replica> replicas, short version) {
    return replicas.stream()
        .map(
            replica ->
                new ReplicaState()
                    .setReplicaId(replica.nodeId())
                    .setReplicaDirectoryId(version >= 2 ? replica.directoryId() : Uuid.ZERO_UUID)
                    .setLogEndOffset(replica.sequence())
                    .setLastFetchTimestamp(replica.lastFetchMs())
                    .setLastCaughtUpTimestamp(replica.lastCaughtUpMs()))
        .toList();
  }
}
