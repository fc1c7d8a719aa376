package dev.freshet.server.sharestate;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.client.Peers;
import dev.freshet.server.sharestate.StateCall.Initialize;
import dev.freshet.server.sharestate.StateCall.Read;
import dev.freshet.server.sharestate.StateCall.Summarize;
import dev.freshet.server.sharestate.StateCall.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.DeleteShareGroupStateRequestData;
import org.apache.kafka.common.message.DeleteShareGroupStateRequestData.DeleteStateData;
import org.apache.kafka.common.message.DeleteShareGroupStateResponseData;
import org.apache.kafka.common.message.InitializeShareGroupStateRequestData;
import org.apache.kafka.common.message.InitializeShareGroupStateRequestData.InitializeStateData;
import org.apache.kafka.common.message.InitializeShareGroupStateResponseData;
import org.apache.kafka.common.message.ReadShareGroupStateRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateRequestData.ReadStateData;
import org.apache.kafka.common.message.ReadShareGroupStateResponseData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryRequestData.ReadStateSummaryData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryResponseData;
import org.apache.kafka.common.message.WriteShareGroupStateRequestData;
import org.apache.kafka.common.message.WriteShareGroupStateRequestData.WriteStateData;
import org.apache.kafka.common.message.WriteShareGroupStateResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * Puts calls to another broker's share coordinator, each in a request of its own. They follow each
 * other on one connection without waiting for answers, so they share syncs. Any thread may use it.
 */
final class RemoteStates {
  private final Peers peers;
  private final long timeoutMs;

  RemoteStates(Peers peers, long timeoutMs) {
    this.peers = peers;
    this.timeoutMs = timeoutMs;
  }

  /** Never fails. A broker that gave no answer may have acted all the same. */
  CompletableFuture<StoredState> send(int nodeId, StateCall call) {
    CompletableFuture<StoredState> answer;
    if (call instanceof Write write) {
      answer = write(nodeId, write);
    } else if (call instanceof Read read) {
      answer = read(nodeId, read);
    } else if (call instanceof Initialize initialize) {
      answer = initialize(nodeId, initialize);
    } else {
      answer =
          call instanceof Summarize ? summarize(nodeId, call.key()) : delete(nodeId, call.key());
    }
    return answer.exceptionally(lost -> StoredState.failed(Errors.COORDINATOR_NOT_AVAILABLE));
  }

  private CompletableFuture<StoredState> write(int nodeId, Write call) {
    var partition =
        new WriteShareGroupStateRequestData.PartitionData()
            .setPartition(call.key().partition())
            .setStateEpoch(call.stateEpoch())
            .setLeaderEpoch(call.leaderEpoch())
            .setStartOffset(call.startOffset())
            .setDeliveryCompleteCount(call.deliveryCompleteCount());
    for (StateBatch batch : call.batches()) {
      partition
          .stateBatches()
          .add(
              new WriteShareGroupStateRequestData.StateBatch()
                  .setFirstOffset(batch.firstOffset())
                  .setLastOffset(batch.lastOffset())
                  .setDeliveryState(batch.state().code())
                  .setDeliveryCount((short) batch.deliveryCount()));
    }
    var topic =
        new WriteStateData().setTopicId(call.key().topicId()).setPartitions(List.of(partition));
    var request =
        new WriteShareGroupStateRequestData()
            .setGroupId(call.key().groupId())
            .setTopics(List.of(topic));
    return peers
        .send(nodeId, request, 1, new WriteShareGroupStateResponseData(), timeoutMs)
        .thenApply(answer -> outcome(answer.results().get(0).partitions().get(0).errorCode()));
  }

  private CompletableFuture<StoredState> read(int nodeId, Read call) {
    var partition =
        new ReadShareGroupStateRequestData.PartitionData()
            .setPartition(call.key().partition())
            .setLeaderEpoch(call.leaderEpoch());
    var topic =
        new ReadStateData().setTopicId(call.key().topicId()).setPartitions(List.of(partition));
    var request =
        new ReadShareGroupStateRequestData()
            .setGroupId(call.key().groupId())
            .setTopics(List.of(topic));
    return peers
        .send(nodeId, request, 0, new ReadShareGroupStateResponseData(), timeoutMs)
        .thenApply(answer -> stateIn(answer.results().get(0).partitions().get(0), call));
  }

  private static StoredState stateIn(
      ReadShareGroupStateResponseData.PartitionResult result, Read call) {
    if (result.errorCode() != Errors.NONE.code()) {
      return outcome(result.errorCode());
    }
    List<StateBatch> batches = new ArrayList<>();
    for (var batch : result.stateBatches()) {
      DeliveryState state = requireNonNull(DeliveryState.forCode(batch.deliveryState()));
      batches.add(
          new StateBatch(batch.firstOffset(), batch.lastOffset(), state, batch.deliveryCount()));
    }
    return StoredState.read(result.stateEpoch(), call.leaderEpoch(), result.startOffset(), batches);
  }

  private CompletableFuture<StoredState> initialize(int nodeId, Initialize call) {
    var partition =
        new InitializeShareGroupStateRequestData.PartitionData()
            .setPartition(call.key().partition())
            .setStateEpoch(call.stateEpoch())
            .setStartOffset(call.startOffset());
    var topic =
        new InitializeStateData()
            .setTopicId(call.key().topicId())
            .setPartitions(List.of(partition));
    var request =
        new InitializeShareGroupStateRequestData()
            .setGroupId(call.key().groupId())
            .setTopics(List.of(topic));
    return peers
        .send(nodeId, request, 0, new InitializeShareGroupStateResponseData(), timeoutMs)
        .thenApply(answer -> outcome(answer.results().get(0).partitions().get(0).errorCode()));
  }

  private CompletableFuture<StoredState> delete(int nodeId, SharePartitionKey key) {
    var partition =
        new DeleteShareGroupStateRequestData.PartitionData().setPartition(key.partition());
    var topic = new DeleteStateData().setTopicId(key.topicId()).setPartitions(List.of(partition));
    var request =
        new DeleteShareGroupStateRequestData().setGroupId(key.groupId()).setTopics(List.of(topic));
    return peers
        .send(nodeId, request, 0, new DeleteShareGroupStateResponseData(), timeoutMs)
        .thenApply(answer -> outcome(answer.results().get(0).partitions().get(0).errorCode()));
  }

  private CompletableFuture<StoredState> summarize(int nodeId, SharePartitionKey key) {
    var partition =
        new ReadShareGroupStateSummaryRequestData.PartitionData().setPartition(key.partition());
    var topic =
        new ReadStateSummaryData().setTopicId(key.topicId()).setPartitions(List.of(partition));
    var request =
        new ReadShareGroupStateSummaryRequestData()
            .setGroupId(key.groupId())
            .setTopics(List.of(topic));
    return peers
        .send(nodeId, request, 1, new ReadShareGroupStateSummaryResponseData(), timeoutMs)
        .thenApply(answer -> answer.results().get(0).partitions().get(0))
        .thenApply(
            result ->
                new StoredState(
                    Errors.forCode(result.errorCode()),
                    result.stateEpoch(),
                    result.leaderEpoch(),
                    result.startOffset(),
                    result.deliveryCompleteCount(),
                    List.of()));
  }

  private static StoredState outcome(short errorCode) {
    return StoredState.failed(Errors.forCode(errorCode));
  }
}
