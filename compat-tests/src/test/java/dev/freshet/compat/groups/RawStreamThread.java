package dev.freshet.compat.groups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Subtopology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.TaskIds;
import org.apache.kafka.common.message.StreamsGroupHeartbeatRequestData.Topology;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData;
import org.apache.kafka.common.message.StreamsGroupHeartbeatResponseData.EndpointToPartitions;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.StreamsGroupHeartbeatResponse.Status;

/**
 * A member of a streams group, in a process of its own, that at once runs whichever tasks of
 * subtopology "0" it is told to.
 */
public final class RawStreamThread {
  public final String id = Names.unique("thread");

  /** Its first heartbeat, which a test may change. */
  final StreamsGroupHeartbeatRequestData join;

  int version = 1;
  int epoch;
  List<Integer> active = List.of();
  List<Integer> standby = List.of();
  List<EndpointToPartitions> directory = List.of();

  private final String groupId;
  private final BiFunction<ApiMessage, Integer, StreamsGroupHeartbeatResponseData> coordinator;
  private int directoryEpoch = -1;

  public RawStreamThread(
      String groupId,
      BiFunction<ApiMessage, Integer, StreamsGroupHeartbeatResponseData> coordinator,
      Subtopology... subtopologies) {
    this.groupId = groupId;
    this.coordinator = coordinator;
    this.join =
        bare()
            .setProcessId(Names.unique("process"))
            .setClientTags(List.of())
            .setRebalanceTimeoutMs(300_000)
            .setTopology(new Topology().setSubtopologies(List.of(subtopologies)));
  }

  StreamsGroupHeartbeatRequestData next() {
    return bare().setInstanceId(join.instanceId());
  }

  StreamsGroupHeartbeatResponseData heartbeat() {
    StreamsGroupHeartbeatResponseData answer = send(epoch == 0 ? join : next());
    epoch = answer.memberEpoch();
    directoryEpoch = answer.endpointInformationEpoch();
    directory = Objects.requireNonNullElse(answer.partitionsByUserEndpoint(), directory);
    if (answer.activeTasks() != null) {
      active =
          answer.activeTasks().stream().flatMap(ids -> ids.partitions().stream()).sorted().toList();
      standby =
          answer.standbyTasks().stream()
              .flatMap(ids -> ids.partitions().stream())
              .sorted()
              .toList();
    }
    return answer;
  }

  public StreamsGroupHeartbeatResponseData leave(int leavingEpoch) {
    return send(next().setMemberEpoch(leavingEpoch));
  }

  public void settleAt(int activeCount, int standbyCount) {
    Eventually.holds(
        () -> {
          assertThat(heartbeat().status()).isEmpty();
          assertThat(active).hasSize(activeCount);
          assertThat(standby).hasSize(standbyCount);
        });
  }

  void await(Status status, String detail) {
    Eventually.holds(
        () ->
            assertThat(heartbeat().status())
                .anyMatch(
                    each ->
                        each.statusCode() == status.code()
                            && each.statusDetail().contains(detail)));
  }

  static List<Status> statuses(StreamsGroupHeartbeatResponseData answer) {
    return answer.status().stream().map(each -> Status.fromCode(each.statusCode())).toList();
  }

  private StreamsGroupHeartbeatResponseData send(StreamsGroupHeartbeatRequestData request) {
    StreamsGroupHeartbeatResponseData answer = coordinator.apply(request, version);
    assertThat(Errors.forCode(answer.errorCode())).as(answer.errorMessage()).isEqualTo(Errors.NONE);
    return answer;
  }

  private StreamsGroupHeartbeatRequestData bare() {
    return new StreamsGroupHeartbeatRequestData()
        .setGroupId(groupId)
        .setMemberId(id)
        .setMemberEpoch(epoch)
        .setEndpointInformationEpoch(directoryEpoch)
        .setActiveTasks(ids(active))
        .setStandbyTasks(ids(standby))
        .setWarmupTasks(List.of());
  }

  private static List<TaskIds> ids(List<Integer> partitions) {
    return partitions.isEmpty()
        ? List.of()
        : List.of(new TaskIds().setSubtopologyId("0").setPartitions(partitions));
  }
}
