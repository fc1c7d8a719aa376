package dev.freshet.server.api.streams;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.api.Call;
import dev.freshet.server.api.Handler;
import dev.freshet.server.group.StreamsGroupCoordinator;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.registry.Refusal;
import dev.freshet.server.group.streams.Status;
import dev.freshet.server.group.streams.Status.Code;
import dev.freshet.server.group.streams.StreamsAnswer;
import dev.freshet.server.group.streams.StreamsAnswer.Orders;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData.Endpoint;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData.EndpointToPartitions;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData.TaskIds;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * StreamsGroupHeartbeat. Version 1 widens the recovery lag, and adds the status for missing tags.
 *
 * <p>The guard sees only the topology of a request. That of the group may be another, and ACLs may
 * have changed since the join, so answers are kept free of hidden topics here.
 */
final class StreamsHeartbeatHandler implements Handler<StreamsGroupHeartbeatRequestData> {
  /** How soon a member is to call again when its internal topics have just been made. */
  private static final int AFTER_CREATION_MS = 50;

  private final StreamsGroupCoordinator groups;
  private final InternalTopics internalTopics;

  StreamsHeartbeatHandler(StreamsGroupCoordinator groups, InternalTopics internalTopics) {
    this.groups = groups;
    this.internalTopics = internalTopics;
  }

  @Override
  public CompletableFuture<StreamsGroupHeartbeatResponseData> handle(
      Call call, StreamsGroupHeartbeatRequestData request) {
    CompletableFuture<StreamsAnswer> answer;
    try {
      answer = groups.heartbeat(HeartbeatReader.read(call, request));
    } catch (Refusal e) {
      return completedFuture(refusal(e.error, e.getMessage()));
    }
    call.tookEffect();
    return answer.thenComposeAsync(each -> respond(call, request, each), call.loop());
  }

  private CompletableFuture<StreamsGroupHeartbeatResponseData> respond(
      Call call, StreamsGroupHeartbeatRequestData request, StreamsAnswer answer) {
    if (answer instanceof StreamsAnswer.Refused refused) {
      return completedFuture(refusal(refused.error(), refused.message()));
    }
    var response =
        new StreamsGroupHeartbeatResponseData()
            .setMemberId(request.memberId())
            .setMemberEpoch(request.memberEpoch())
            .setStatus(new ArrayList<>());
    if (!(answer instanceof Orders orders)) {
      return completedFuture(response);
    }
    Predicate<String> visible = topic -> call.access().may(DESCRIBE, TOPIC, topic);
    fill(response, orders, visible);
    boolean mayName =
        orders.statuses().stream().noneMatch(status -> status.code().isAboutTopics())
            || orders.topology().topics().stream().allMatch(visible);
    for (Status status : orders.statuses()) {
      if (status.code() != Code.MISSING_CLIENT_TAGS || call.version() >= 1) {
        response
            .status()
            .add(
                new StreamsGroupHeartbeatResponseData.Status()
                    .setStatusCode((byte) status.code().number)
                    .setStatusDetail(
                        mayName || !status.code().isAboutTopics()
                            ? status.detail()
                            : "The group uses a topic that you may not describe."));
      }
    }
    if (orders.missing().isEmpty() || !mayName) {
      return completedFuture(response);
    }
    return internalTopics
        .create(orders.missing(), call.access())
        .thenApply(failure -> afterCreation(response, failure));
  }

  private static StreamsGroupHeartbeatResponseData afterCreation(
      StreamsGroupHeartbeatResponseData response, String failure) {
    if (failure.isEmpty()) {
      return response.setHeartbeatIntervalMs(
          Math.min(response.heartbeatIntervalMs(), AFTER_CREATION_MS));
    }
    for (var status : response.status()) {
      if (status.statusCode() == Code.MISSING_INTERNAL_TOPICS.number) {
        status.setStatusDetail(status.statusDetail() + "; " + failure);
      }
    }
    return response;
  }

  private static void fill(
      StreamsGroupHeartbeatResponseData response, Orders orders, Predicate<String> visible) {
    response
        .setMemberEpoch(orders.epoch())
        .setHeartbeatIntervalMs(orders.intervalMs())
        .setTaskOffsetIntervalMs(orders.settings().taskOffsetIntervalMs())
        .setAcceptableRecoveryLag(orders.settings().acceptableRecoveryLag())
        .setEndpointInformationEpoch(orders.directoryEpoch());
    if (orders.tasks() != null) {
      response
          .setActiveTasks(taskIds(orders.tasks().active()))
          .setStandbyTasks(taskIds(orders.tasks().standby()))
          .setWarmupTasks(List.of());
    }
    if (orders.directory() != null) {
      response.setPartitionsByUserEndpoint(
          orders.directory().stream()
              .map(
                  each ->
                      new EndpointToPartitions()
                          .setUserEndpoint(
                              new Endpoint()
                                  .setHost(each.endpoint().host())
                                  .setPort(each.endpoint().port()))
                          .setActivePartitions(partitions(each.active(), visible))
                          .setStandbyPartitions(partitions(each.standby(), visible)))
              .toList());
    }
  }

  private static List<TaskIds> taskIds(Set<TaskId> tasks) {
    return TaskId.bySubtopology(tasks).entrySet().stream()
        .map(each -> new TaskIds().setSubtopologyId(each.getKey()).setPartitions(each.getValue()))
        .toList();
  }

  private static List<TopicPartition> partitions(
      Map<String, List<Integer>> byTopic, Predicate<String> visible) {
    return byTopic.entrySet().stream()
        .filter(each -> visible.test(each.getKey()))
        .map(each -> new TopicPartition().setTopic(each.getKey()).setPartitions(each.getValue()))
        .toList();
  }

  private static StreamsGroupHeartbeatResponseData refusal(Errors error, @Nullable String message) {
    return new StreamsGroupHeartbeatResponseData()
        .setErrorCode(error.code())
        .setErrorMessage(message);
  }
}
