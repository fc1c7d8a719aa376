package dev.freshet.compat.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.protocol.Errors;

/** Ordinary group requests, for those who need more groups than stock consumers could make. */
public final class GroupRequests {
  public static final short HEARTBEAT_VERSION = 1;
  public static final short COMMIT_VERSION = 9;

  private GroupRequests() {}

  /** Has the internal topic of the groups made, and waits until there is a coordinator. */
  public static void awaitCoordinator(RawClient client) {
    awaitCoordinator(client, "any");
  }

  public static void awaitCoordinator(RawClient client, String group) {
    var request = new FindCoordinatorRequestData().setKey(group);
    Eventually.holds(
        () ->
            assertThat(client.<FindCoordinatorResponseData>call(request, 3).errorCode()).isZero());
  }

  /** The first heartbeat of a member of a consumer group. */
  public static ConsumerGroupHeartbeatRequestData join(String group, String member, String topic) {
    return new ConsumerGroupHeartbeatRequestData()
        .setGroupId(group)
        .setMemberId(member)
        .setRebalanceTimeoutMs(300_000)
        .setSubscribedTopicNames(List.of(topic))
        .setTopicPartitions(List.of());
  }

  /** A commit from outside the group, of one offset for each of a topic's first partitions. */
  public static OffsetCommitRequestData commit(
      String group, String topic, int partitions, long offset) {
    var entry = new OffsetCommitRequestTopic().setName(topic);
    IntStream.range(0, partitions)
        .mapToObj(index -> new OffsetCommitRequestPartition().setPartitionIndex(index))
        .forEach(partition -> entry.partitions().add(partition.setCommittedOffset(offset)));
    return new OffsetCommitRequestData().setGroupId(group).setTopics(List.of(entry));
  }

  /** That of the first partition. */
  public static Errors errorOf(OffsetCommitResponseData answer) {
    return Errors.forCode(answer.topics().get(0).partitions().get(0).errorCode());
  }
}
