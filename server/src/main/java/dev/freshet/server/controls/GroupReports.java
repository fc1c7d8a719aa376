package dev.freshet.server.controls;

import dev.freshet.server.group.classic.GroupDescription;
import dev.freshet.server.group.consumer.ConsumerGroupDescription;
import dev.freshet.server.group.record.MemberMetadata;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.record.StoredMember;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;

/** Describes groups of both protocols in one form. It blocks, and changes nothing. */
public final class GroupReports {
  private final Nodes nodes;

  public GroupReports(Nodes nodes) {
    this.nodes = nodes;
  }

  public GroupReport describe(String groupId) {
    Node node = coordinatorOf(nodes, groupId);
    GroupDescription classic = Patience.resultOf(node.groups().describe(groupId));
    if (classic.error() != Errors.GROUP_ID_NOT_FOUND) {
      check(classic.error(), groupId);
      return of(groupId, classic);
    }
    ConsumerGroupDescription group =
        Patience.resultOf(node.groups().describeConsumerGroup(groupId));
    check(group.error(), groupId);
    return of(groupId, group, node.image());
  }

  public static GroupReport of(String groupId, GroupDescription classic) {
    boolean consumers = classic.protocolType().equals("consumer");
    return new GroupReport(
        groupId,
        "classic",
        classic.state(),
        classic.protocolName(),
        classic.members().stream().map(member -> ofClassic(member, consumers)).toList());
  }

  public static GroupReport of(
      String groupId, ConsumerGroupDescription group, MetadataImage image) {
    return new GroupReport(
        groupId,
        "consumer",
        group.state(),
        group.assignor(),
        group.members().stream().map(member -> ofConsumer(member, image)).toList());
  }

  static Node coordinatorOf(Nodes nodes, String groupId) {
    Node node = nodes.coordinatorOf(groupId);
    if (node == null) {
      throw ControlException.notFound("group", groupId);
    }
    return node;
  }

  /** Turns a coordinator's error into an exception. */
  static void check(Errors error, String groupId) {
    if (error == Errors.GROUP_ID_NOT_FOUND || error == Errors.INVALID_GROUP_ID) {
      throw ControlException.notFound("group", groupId);
    }
    if (error != Errors.NONE) {
      throw ControlException.unavailable(
          "The coordinator of group "
              + ControlException.quoted(groupId)
              + " answers "
              + error
              + ".");
    }
  }

  private static GroupReport.Member ofConsumer(
      ConsumerGroupDescription.MemberDescription member, MetadataImage image) {
    Map<String, List<Integer>> assignment = new TreeMap<>();
    PartitionId.byTopic(member.holdings().assigned().keySet())
        .forEach(
            (topicId, indexes) -> {
              TopicImage topic = image.topic(topicId);
              if (topic != null) {
                assignment.put(topic.name(), indexes);
              }
            });
    MemberMetadata self = member.metadata();
    return new GroupReport.Member(
        member.id(),
        self.instanceId(),
        self.clientId(),
        self.clientHost(),
        List.copyOf(new TreeSet<>(self.topicNames())),
        assignment);
  }

  private static GroupReport.Member ofClassic(StoredMember member, boolean consumer) {
    Set<String> topics = new TreeSet<>();
    Map<String, List<Integer>> assignment = new TreeMap<>();
    if (consumer) {
      try {
        topics.addAll(
            new ConsumerProtocolSubscription(body(member.metadata()), (short) 0).topics());
        for (var topic :
            new ConsumerProtocolAssignment(body(member.assignment()), (short) 0)
                .assignedPartitions()) {
          assignment.put(topic.topic(), topic.partitions().stream().sorted().toList());
        }
      } catch (RuntimeException notInThatFormat) {
        // The bytes are the clients' own business, and are empty during a rebalance.
      }
    }
    return new GroupReport.Member(
        member.id(),
        member.instanceId(),
        member.clientId(),
        member.clientHost(),
        List.copyOf(topics),
        assignment);
  }

  /** What follows the version. Every version begins as version 0 does. */
  private static ByteBufferAccessor body(byte[] versioned) {
    return new ByteBufferAccessor(ByteBuffer.wrap(versioned).position(Short.BYTES));
  }
}
