package dev.freshet.compat.sharegroups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import org.apache.kafka.common.message.DeleteShareGroupStateRequestData;
import org.apache.kafka.common.message.DeleteShareGroupStateResponseData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;
import org.apache.kafka.common.message.InitializeShareGroupStateRequestData;
import org.apache.kafka.common.message.InitializeShareGroupStateResponseData;
import org.apache.kafka.common.message.ReadShareGroupStateRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateResponseData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryRequestData;
import org.apache.kafka.common.message.ReadShareGroupStateSummaryResponseData;
import org.apache.kafka.common.message.WriteShareGroupStateRequestData;
import org.apache.kafka.common.message.WriteShareGroupStateRequestData.StateBatch;
import org.apache.kafka.common.message.WriteShareGroupStateResponseData;
import org.apache.kafka.common.protocol.Errors;

/** The state of one group in partition 0 of a topic, as another broker would ask for it. */
final class RawState {
  static final int AVAILABLE = 0;
  static final int ACKNOWLEDGED = 2;
  static final int ARCHIVED = 4;

  private final String groupId;
  private final Topic topic;
  RawClient client;

  RawState(RawClient client, Topic topic) {
    this(client, topic, Names.unique("share:with:colons"));
  }

  RawState(RawClient client, Topic topic, String groupId) {
    this.groupId = groupId;
    this.client = client;
    this.topic = topic;
  }

  static StateBatch batch(long first, long last, int state, int deliveryCount) {
    return new StateBatch()
        .setFirstOffset(first)
        .setLastOffset(last)
        .setDeliveryState((byte) state)
        .setDeliveryCount((short) deliveryCount);
  }

  Coordinator find(String key, int version) {
    var request =
        new FindCoordinatorRequestData().setKeyType((byte) 2).setCoordinatorKeys(List.of(key));
    return client.<FindCoordinatorResponseData>call(request, version).coordinators().get(0);
  }

  String key() {
    return groupId + ":" + topic.id() + ":0";
  }

  RawState awaitCoordinator() {
    Eventually.holds(
        () -> {
          assertThat(find(key(), 6).errorCode()).isZero();
          assertThat(summary(1).errorCode()).isZero();
        });
    return this;
  }

  Errors initialize(int stateEpoch, long startOffset) {
    var asked =
        new InitializeShareGroupStateRequestData.PartitionData()
            .setStateEpoch(stateEpoch)
            .setStartOffset(startOffset);
    var request = new InitializeShareGroupStateRequestData().setGroupId(groupId);
    request
        .topics()
        .add(
            new InitializeShareGroupStateRequestData.InitializeStateData()
                .setTopicId(topic.id())
                .setPartitions(List.of(asked)));
    InitializeShareGroupStateResponseData answer = client.call(request, 0);
    return Errors.forCode(answer.results().get(0).partitions().get(0).errorCode());
  }

  ReadShareGroupStateResponseData.PartitionResult read(int leaderEpoch) {
    var asked = new ReadShareGroupStateRequestData.PartitionData().setLeaderEpoch(leaderEpoch);
    var request = new ReadShareGroupStateRequestData().setGroupId(groupId);
    request
        .topics()
        .add(
            new ReadShareGroupStateRequestData.ReadStateData()
                .setTopicId(topic.id())
                .setPartitions(List.of(asked)));
    ReadShareGroupStateResponseData answer = client.call(request, 0);
    return answer.results().get(0).partitions().get(0);
  }

  Errors write(int stateEpoch, int leaderEpoch, long startOffset, StateBatch... batches) {
    return writeIn(0, stateEpoch, leaderEpoch, startOffset, -1, batches);
  }

  Errors writeIn(
      int version,
      int stateEpoch,
      int leaderEpoch,
      long startOffset,
      int completeCount,
      StateBatch... batches) {
    var asked =
        new WriteShareGroupStateRequestData.PartitionData()
            .setStateEpoch(stateEpoch)
            .setLeaderEpoch(leaderEpoch)
            .setStartOffset(startOffset)
            .setDeliveryCompleteCount(completeCount)
            .setStateBatches(List.of(batches));
    var request = new WriteShareGroupStateRequestData().setGroupId(groupId);
    request
        .topics()
        .add(
            new WriteShareGroupStateRequestData.WriteStateData()
                .setTopicId(topic.id())
                .setPartitions(List.of(asked)));
    WriteShareGroupStateResponseData answer = client.call(request, version);
    return Errors.forCode(answer.results().get(0).partitions().get(0).errorCode());
  }

  Errors delete() {
    var asked = new DeleteShareGroupStateRequestData.PartitionData();
    var request = new DeleteShareGroupStateRequestData().setGroupId(groupId);
    request
        .topics()
        .add(
            new DeleteShareGroupStateRequestData.DeleteStateData()
                .setTopicId(topic.id())
                .setPartitions(List.of(asked)));
    DeleteShareGroupStateResponseData answer = client.call(request, 0);
    return Errors.forCode(answer.results().get(0).partitions().get(0).errorCode());
  }

  ReadShareGroupStateSummaryResponseData.PartitionResult summary(int version) {
    var asked = new ReadShareGroupStateSummaryRequestData.PartitionData();
    var request = new ReadShareGroupStateSummaryRequestData().setGroupId(groupId);
    request
        .topics()
        .add(
            new ReadShareGroupStateSummaryRequestData.ReadStateSummaryData()
                .setTopicId(topic.id())
                .setPartitions(List.of(asked)));
    ReadShareGroupStateSummaryResponseData answer = client.call(request, version);
    return answer.results().get(0).partitions().get(0);
  }

  /** The start offset, and each batch as first-last:state:count. */
  String shown(int leaderEpoch) {
    var state = read(leaderEpoch);
    assertThat(Errors.forCode(state.errorCode())).isEqualTo(Errors.NONE);
    var text = new StringBuilder("from " + state.startOffset());
    for (var each : state.stateBatches()) {
      text.append(
          " %d-%d:%d:%d"
              .formatted(
                  each.firstOffset(),
                  each.lastOffset(),
                  each.deliveryState(),
                  each.deliveryCount()));
    }
    return text.toString();
  }
}
