package dev.freshet.server.api.groups;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Api;
import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.consumer.Heartbeat;
import dev.freshet.server.group.consumer.HeartbeatResult;
import dev.freshet.server.group.record.PartitionId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData.Assignment;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData.TopicPartitions;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** ConsumerGroupHeartbeat. Version 1 adds regular expressions, and has members choose their ids. */
final class ConsumerGroupHeartbeatHandler implements Handler<ConsumerGroupHeartbeatRequestData> {
  private final GroupCoordinator groups;

  ConsumerGroupHeartbeatHandler(GroupCoordinator groups) {
    this.groups = groups;
  }

  Api<ConsumerGroupHeartbeatRequestData> api() {
    return new Api<>(
        "ConsumerGroupHeartbeat",
        68,
        0,
        1,
        0,
        () -> new ConsumerGroupHeartbeatRequestData(),
        this,
        () -> MemberGuards.consumerHeartbeat());
  }

  @Override
  public CompletableFuture<ConsumerGroupHeartbeatResponseData> handle(
      Call call, ConsumerGroupHeartbeatRequestData request) {
    List<String> topicNames = request.subscribedTopicNames();
    var heartbeat =
        new Heartbeat(
            request.groupId(),
            request.memberId(),
            request.memberEpoch(),
            request.instanceId(),
            request.rackId(),
            call.clientId(),
            ClientHost.of(call),
            request.rebalanceTimeoutMs(),
            topicNames == null ? null : new HashSet<>(topicNames),
            request.subscribedTopicRegex(),
            request.serverAssignor(),
            owned(request),
            call.access());
    String flaw =
        call.version() >= 1 && request.memberId().isBlank()
            ? "The member id is empty."
            : heartbeat.flaw();
    if (flaw != null) {
      return completedFuture(answer(HeartbeatResult.failed(Errors.INVALID_REQUEST, flaw)));
    }
    CompletableFuture<HeartbeatResult> result = groups.heartbeat(heartbeat);
    call.tookEffect();
    return result.thenApply(ConsumerGroupHeartbeatHandler::answer);
  }

  private static @Nullable Set<PartitionId> owned(ConsumerGroupHeartbeatRequestData request) {
    if (request.topicPartitions() == null) {
      return null;
    }
    Set<PartitionId> owned = new HashSet<>();
    for (var topic : request.topicPartitions()) {
      topic.partitions().forEach(index -> owned.add(new PartitionId(topic.topicId(), index)));
    }
    return owned;
  }

  private static ConsumerGroupHeartbeatResponseData answer(HeartbeatResult result) {
    var response =
        new ConsumerGroupHeartbeatResponseData()
            .setErrorCode(result.error().code())
            .setErrorMessage(result.message())
            .setMemberId(result.memberId())
            .setMemberEpoch(result.epoch())
            .setHeartbeatIntervalMs(result.intervalMs());
    if (result.assignment() != null) {
      List<TopicPartitions> topics = new ArrayList<>();
      PartitionId.byTopic(result.assignment())
          .forEach(
              (id, indexes) ->
                  topics.add(new TopicPartitions().setTopicId(id).setPartitions(indexes)));
      response.setAssignment(new Assignment().setTopicPartitions(topics));
    }
    return response;
  }
}
