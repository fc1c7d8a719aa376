package dev.freshet.server.client;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.jspecify.annotations.Nullable;

/**
 * A group of either protocol, as its coordinator describes it. Only consumer groups (KIP-848) have
 * epochs and targets; they are null for classic ones.
 */
public record GroupDescription(
    String groupId,
    BrokerAddress coordinator,
    String state,
    String assignor,
    @Nullable Integer epoch,
    @Nullable Integer targetEpoch,
    List<Member> members) {

  /** One member, and the partitions that it holds. */
  public record Member(
      String memberId,
      @Nullable String instanceId,
      String clientId,
      String host,
      List<NamedPartition> partitions,
      @Nullable Integer epoch,
      @Nullable List<NamedPartition> target) {}

  static GroupDescription of(
      BrokerAddress coordinator, DescribeGroupsResponseData.DescribedGroup group)
      throws RequestFailure {
    List<Member> members = new ArrayList<>();
    for (var member : group.members()) {
      members.add(
          new Member(
              member.memberId(),
              member.groupInstanceId(),
              member.clientId(),
              member.clientHost(),
              group.protocolType().equals("consumer")
                  ? ConsumerBytes.partitionsIn(member.memberAssignment())
                  : List.of(),
              null,
              null));
    }
    return new GroupDescription(
        group.groupId(),
        coordinator,
        group.groupState(),
        group.protocolData(),
        null,
        null,
        members);
  }

  static GroupDescription of(
      BrokerAddress coordinator, ConsumerGroupDescribeResponseData.DescribedGroup group) {
    List<Member> members = new ArrayList<>();
    for (var member : group.members()) {
      members.add(
          new Member(
              member.memberId(),
              member.instanceId(),
              member.clientId(),
              member.clientHost(),
              partitionsIn(member.assignment()),
              member.memberEpoch(),
              partitionsIn(member.targetAssignment())));
    }
    return new GroupDescription(
        group.groupId(),
        coordinator,
        group.groupState(),
        group.assignorName(),
        group.groupEpoch(),
        group.assignmentEpoch(),
        members);
  }

  private static List<NamedPartition> partitionsIn(
      ConsumerGroupDescribeResponseData.Assignment assignment) {
    List<NamedPartition> partitions = new ArrayList<>();
    for (var topic : assignment.topicPartitions()) {
      for (int index : topic.partitions()) {
        partitions.add(new NamedPartition(topic.topicName(), index));
      }
    }
    return partitions;
  }
}
