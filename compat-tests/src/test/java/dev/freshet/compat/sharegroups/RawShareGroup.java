package dev.freshet.compat.sharegroups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Topic;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestPartition;
import org.apache.kafka.common.message.AlterShareGroupOffsetsRequestData.AlterShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.AlterShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData.DescribeShareGroupOffsetsRequestGroup;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsRequestData.DescribeShareGroupOffsetsRequestTopic;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData;
import org.apache.kafka.common.message.DescribeShareGroupOffsetsResponseData.DescribeShareGroupOffsetsResponseGroup;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.ShareGroupDescribeRequestData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData;
import org.apache.kafka.common.message.ShareGroupDescribeResponseData.DescribedGroup;
import org.apache.kafka.common.message.ShareGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ShareGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** A share group under a name of its own, and the requests about it. */
final class RawShareGroup implements AutoCloseable {
  final String id = Names.unique("share");
  final RawClient client;

  /** Waits until the coordinator has loaded the group's partition. */
  RawShareGroup(BrokerProcess broker) {
    client = broker.connect();
    Eventually.holds(
        () -> {
          FindCoordinatorResponseData found =
              client.call(new FindCoordinatorRequestData().setKey(id), 3);
          assertThat(found.errorCode()).isZero();
          assertThat(describe().errorCode()).isEqualTo(Errors.GROUP_ID_NOT_FOUND.code());
        });
  }

  DescribedGroup describe() {
    var request =
        new ShareGroupDescribeRequestData()
            .setGroupIds(List.of(id))
            .setIncludeAuthorizedOperations(true);
    return client.<ShareGroupDescribeResponseData>call(request, 1).groups().get(0);
  }

  AlterShareGroupOffsetsResponseData alter(String topic, int partition, long offset) {
    var request = new AlterShareGroupOffsetsRequestData().setGroupId(id);
    var start =
        new AlterShareGroupOffsetsRequestPartition()
            .setPartitionIndex(partition)
            .setStartOffset(offset);
    request
        .topics()
        .add(
            new AlterShareGroupOffsetsRequestTopic()
                .setTopicName(topic)
                .setPartitions(List.of(start)));
    return client.call(request, 0);
  }

  /** Asks for some partitions of a topic or, given null, for all that have state. */
  DescribeShareGroupOffsetsResponseGroup offsets(int version, String topic, Integer... partitions) {
    var group = new DescribeShareGroupOffsetsRequestGroup().setGroupId(id);
    group.setTopics(
        topic == null
            ? null
            : List.of(
                new DescribeShareGroupOffsetsRequestTopic()
                    .setTopicName(topic)
                    .setPartitions(List.of(partitions))));
    var request = new DescribeShareGroupOffsetsRequestData().setGroups(List.of(group));
    return client.<DescribeShareGroupOffsetsResponseData>call(request, version).groups().get(0);
  }

  long startOffset(Topic topic, int partition) {
    return offsets(1, topic.name(), partition).topics().get(0).partitions().get(0).startOffset();
  }

  /** Kafka notes that the state exists only after it has answered. */
  void startAt(Topic topic, long offset) {
    assertThat(alter(topic.name(), 0, offset).errorCode()).isZero();
    Eventually.holds(
        () -> assertThat(offsets(1, null).topics()).extracting("topicName").contains(topic.name()));
  }

  Errors delete() {
    DeleteGroupsResponseData answer =
        client.call(new DeleteGroupsRequestData().setGroupsNames(List.of(id)), 2);
    return Errors.forCode(answer.results().find(id).errorCode());
  }

  Member join(Topic topic) {
    var member = new Member();
    assertThat(member.send(member.request().setSubscribedTopicNames(List.of(topic.name()))))
        .isEqualTo(Errors.NONE);
    return member;
  }

  @Override
  public void close() {
    client.close();
  }

  /** Remembers what it is told, as a client does. */
  final class Member {
    final String memberId = Uuid.randomUuid().toString();
    int epoch;
    List<Integer> partitions = List.of();
    ShareGroupHeartbeatResponseData last;

    ShareGroupHeartbeatRequestData request() {
      return new ShareGroupHeartbeatRequestData()
          .setGroupId(id)
          .setMemberId(memberId)
          .setMemberEpoch(epoch);
    }

    Errors send(ShareGroupHeartbeatRequestData request) {
      last = client.call(request, 1);
      epoch = last.errorCode() == 0 ? last.memberEpoch() : epoch;
      if (last.assignment() != null) {
        partitions =
            last.assignment().topicPartitions().stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
      }
      return Errors.forCode(last.errorCode());
    }

    Member settleAt(int partitionCount) {
      Eventually.holds(
          () -> {
            assertThat(send(request())).isEqualTo(Errors.NONE);
            assertThat(partitions).hasSize(partitionCount);
          });
      return this;
    }

    void leave() {
      assertThat(send(request().setMemberEpoch(-1))).isEqualTo(Errors.NONE);
    }
  }
}
