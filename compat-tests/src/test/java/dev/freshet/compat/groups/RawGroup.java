package dev.freshet.compat.groups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.RawClient;
import dev.freshet.compat.harness.Topic;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.OffsetFetchRequest;
import org.apache.kafka.common.requests.OffsetFetchResponse;

/**
 * A group under a name of its own, seen from outside. Closing it closes its members' connections.
 */
final class RawGroup implements AutoCloseable {
  final String id = Names.unique("group");
  private final BrokerProcess broker;
  private final List<RawMember> members = new ArrayList<>();
  private RawClient client;

  RawGroup(BrokerProcess broker) {
    this.broker = broker;
    connect();
  }

  /** Connects, as again after a restart, and waits until the coordinator has loaded the group. */
  void connect() {
    close();
    client = broker.connect();
    members.forEach(member -> member.client = broker.connect());
    Eventually.holds(
        () -> {
          FindCoordinatorResponseData found = call(new FindCoordinatorRequestData().setKey(id), 3);
          assertThat(found.errorCode()).isZero();
          assertThat(describe(5).errorCode()).isZero();
        });
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // The request decides the type of its answer.
  <R extends ApiMessage> R call(ApiMessage request, int version) {
    return client.call(request, version);
  }

  RawMember newMember() {
    var member = new RawMember(this, broker.connect());
    members.add(member);
    return member;
  }

  /** Forms the first generation, of one member. */
  RawMember settle(RawMember leader) {
    assertThat(leader.join().errorCode()).isZero();
    leader.sendSync(leader);
    assertThat(leader.awaitSync().errorCode()).isZero();
    return leader;
  }

  /** Takes two members as far as the end of their joins. */
  void joinBoth(RawMember leader, RawMember follower) {
    settle(leader);
    follower.sendJoin();
    awaitState("PreparingRebalance");
    assertThat(leader.join().errorCode()).isZero();
    assertThat(follower.awaitJoin().errorCode()).isZero();
  }

  void settle(RawMember leader, RawMember follower) {
    joinBoth(leader, follower);
    leader.sendSync(leader, follower);
    assertThat(leader.awaitSync().errorCode()).isZero();
    assertThat(follower.sync().errorCode()).isZero();
  }

  DescribedGroup describe(int version) {
    var request = new DescribeGroupsRequestData().setGroups(List.of(id));
    return this.<DescribeGroupsResponseData>call(request, version).groups().get(0);
  }

  String state() {
    return describe(5).groupState();
  }

  void awaitState(String state) {
    Eventually.holds(() -> assertThat(state()).isEqualTo(state));
  }

  /** A commit from outside the group, of one offset for each of some partitions. */
  OffsetCommitRequestData commitRequest(Topic topic, long offset, int... partitions) {
    var asked = new OffsetCommitRequestTopic().setName(topic.name()).setTopicId(topic.id());
    for (int index : partitions) {
      asked
          .partitions()
          .add(
              new OffsetCommitRequestPartition()
                  .setPartitionIndex(index)
                  .setCommittedOffset(offset));
    }
    return new OffsetCommitRequestData().setGroupId(id).setTopics(List.of(asked));
  }

  List<Errors> commit(OffsetCommitRequestData request, int version) {
    return this.<OffsetCommitResponseData>call(request, version).topics().stream()
        .flatMap(topic -> topic.partitions().stream())
        .map(partition -> Errors.forCode(partition.errorCode()))
        .toList();
  }

  Errors commit(Topic topic, long offset) {
    return commit(commitRequest(topic, offset, 0), 9).get(0);
  }

  /** Fetches some partitions of a topic or, given null, all; the answer is in the latest form. */
  OffsetFetchResponseGroup fetch(int version, Topic topic, Integer... partitions) {
    var group = new OffsetFetchRequestGroup().setGroupId(id).setTopics(null);
    if (topic != null) {
      var asked = new OffsetFetchRequestTopics().setName(topic.name()).setTopicId(topic.id());
      group.setTopics(List.of(asked.setPartitionIndexes(List.of(partitions))));
    }
    var request =
        OffsetFetchRequest.Builder.forTopicIdsOrNames(
                new OffsetFetchRequestData().setGroups(List.of(group)), false)
            .build((short) version);
    return new OffsetFetchResponse(
            this.<OffsetFetchResponseData>call(request.data(), version), (short) version)
        .group(id);
  }

  /** The committed offset of partition 0, or -1. */
  long committed(Topic topic) {
    OffsetFetchResponseGroup answer = fetch(9, topic, 0);
    assertThat(answer.errorCode()).isZero();
    return answer.topics().get(0).partitions().get(0).committedOffset();
  }

  Errors delete(int version) {
    DeleteGroupsResponseData answer =
        call(new DeleteGroupsRequestData().setGroupsNames(List.of(id)), version);
    return Errors.forCode(answer.results().find(id).errorCode());
  }

  @Override
  public void close() {
    if (client != null) {
      client.close();
    }
    members.forEach(member -> member.client.close());
  }
}
