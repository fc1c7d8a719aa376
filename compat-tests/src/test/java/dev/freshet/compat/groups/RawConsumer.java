package dev.freshet.compat.groups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData.TopicPartitions;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** A member of a consumer group (KIP-848) that sends one heartbeat at a time. */
final class RawConsumer {
  private final RawGroup group;
  String id = Uuid.randomUuid().toString();
  String instanceId;
  List<String> topics;
  String regex;
  String assignor;
  int rebalanceMs = 300_000;
  int epoch;

  /** What it was last assigned, and what it reports to be using. */
  Map<Uuid, Set<Integer>> assigned = Map.of();

  Map<Uuid, Set<Integer>> owned = Map.of();

  RawConsumer(RawGroup group, Topic... topics) {
    this.group = group;
    this.topics = Stream.of(topics).map(Topic::name).toList();
  }

  RawConsumer instance(String instanceId) {
    this.instanceId = instanceId;
    return this;
  }

  /** A heartbeat with every field set. */
  ConsumerGroupHeartbeatRequestData request() {
    List<TopicPartitions> partitions = new ArrayList<>();
    owned.forEach(
        (topic, indexes) ->
            partitions.add(
                new TopicPartitions().setTopicId(topic).setPartitions(List.copyOf(indexes))));
    return bareRequest()
        .setRebalanceTimeoutMs(rebalanceMs)
        .setSubscribedTopicNames(topics)
        .setSubscribedTopicRegex(regex)
        .setServerAssignor(assignor)
        .setTopicPartitions(partitions);
  }

  ConsumerGroupHeartbeatRequestData bareRequest() {
    return new ConsumerGroupHeartbeatRequestData()
        .setGroupId(group.id)
        .setMemberId(id)
        .setMemberEpoch(epoch)
        .setInstanceId(instanceId);
  }

  /** Sends a request, and ignores whatever the answer says. */
  Errors send(ConsumerGroupHeartbeatRequestData request) {
    return Errors.forCode(group.<ConsumerGroupHeartbeatResponseData>call(request, 1).errorCode());
  }

  /** Learns of its epoch and assignment, and goes on using what it used. */
  ConsumerGroupHeartbeatResponseData heartbeat() {
    ConsumerGroupHeartbeatResponseData answer = group.call(request(), 1);
    assertThat(Errors.forCode(answer.errorCode())).as(answer.errorMessage()).isEqualTo(Errors.NONE);
    epoch = answer.memberEpoch();
    assigned = new HashMap<>();
    answer
        .assignment()
        .topicPartitions()
        .forEach(topic -> assigned.put(topic.topicId(), Set.copyOf(topic.partitions())));
    return answer;
  }

  /** Sends heartbeats until it is assigned so many partitions, and gives none up. */
  void awaitAssigned(int count) {
    Eventually.holds(
        () -> {
          heartbeat();
          assertThat(assigned.values().stream().flatMap(Set::stream)).hasSize(count);
        });
  }

  /** Sends heartbeats until it is assigned so many partitions, and reports using just those. */
  RawConsumer settleAt(int count) {
    awaitAssigned(count);
    owned = assigned;
    heartbeat();
    return this;
  }

  Errors commit(Topic topic, int partition, int withEpoch, int version) {
    var request =
        group
            .commitRequest(topic, 7, partition)
            .setMemberId(id)
            .setGenerationIdOrMemberEpoch(withEpoch);
    return group.commit(request, version).get(0);
  }
}
