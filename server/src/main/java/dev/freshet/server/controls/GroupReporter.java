package dev.freshet.server.controls;

import dev.freshet.server.config.StreamsGroupSettings;
import dev.freshet.server.group.AllGroups;
import dev.freshet.server.group.GroupCoordinator;
import dev.freshet.server.group.StreamsGroupCoordinator;
import dev.freshet.server.group.classic.GroupDescription;
import dev.freshet.server.group.consumer.ConsumerGroupDescription;
import dev.freshet.server.group.record.MemberMetadata;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.record.ShareGroupRecord;
import dev.freshet.server.group.record.StoredMember;
import dev.freshet.server.group.record.StreamsMember;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.share.ShareGroupDescription;
import dev.freshet.server.group.streams.StreamsGroupDescription;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;

/** Describes groups of every kind in one form. Any thread may call it. */
public final class GroupReporter {
  /** The kinds of group, as ListGroups names them. */
  static final List<String> TYPES = List.of("classic", "consumer", "share", "streams");

  private final AllGroups groups;

  /** The report says nothing unless the error is NONE. */
  public record Found(Errors error, GroupReport report) {}

  public GroupReporter(AllGroups groups) {
    this.groups = groups;
  }

  /** A group of another type is not found. */
  public CompletableFuture<Found> describe(String groupId, String type) {
    GroupCoordinator coordinator = groups.coordinator();
    return switch (type) {
      case "consumer" ->
          coordinator.describeConsumerGroup(groupId).thenApply(group -> found(groupId, group));
      case "share" ->
          groups.shares().get().describe(groupId).thenApply(group -> found(groupId, group));
      case "streams" ->
          new StreamsGroupCoordinator(coordinator)
              .describe(groupId)
              .thenApply(group -> found(groupId, group));
      default ->
          coordinator
              .describe(groupId)
              .thenApply(
                  group ->
                      new Found(
                          group.error(),
                          new GroupReport(
                              groupId,
                              type,
                              group.state(),
                              group.protocolName(),
                              membersOf(group))));
    };
  }

  private Found found(String groupId, ConsumerGroupDescription group) {
    var members = group.members().stream().map(this::ofConsumer).toList();
    return new Found(
        group.error(),
        new GroupReport(groupId, "consumer", group.state(), group.assignor(), members));
  }

  private Found found(String groupId, ShareGroupDescription group) {
    var members = group.members().stream().map(this::ofSharer).toList();
    return new Found(
        group.error(), new GroupReport(groupId, "share", group.state(), group.assignor(), members));
  }

  private Found found(String groupId, StreamsGroupDescription group) {
    return new Found(
        group.error(),
        new GroupReport(
            groupId, "streams", group.state(), StreamsGroupSettings.ASSIGNOR, threadsOf(group)));
  }

  private GroupReport.Member ofConsumer(ConsumerGroupDescription.MemberDescription member) {
    MemberMetadata self = member.metadata();
    return new GroupReport.Member(
        member.id(),
        self.instanceId(),
        self.clientId(),
        self.clientHost(),
        List.copyOf(new TreeSet<>(self.topicNames())),
        byName(member.holdings().assigned().keySet()));
  }

  private GroupReport.Member ofSharer(ShareGroupDescription.Member member) {
    ShareGroupRecord.Profile self = member.profile();
    return new GroupReport.Member(
        member.id(),
        null,
        self.clientId(),
        self.clientHost(),
        List.copyOf(new TreeSet<>(self.topicNames())),
        byName(member.assigned().partitions()));
  }

  private Map<String, List<Integer>> byName(Set<PartitionId> partitions) {
    MetadataImage image = groups.image().get();
    Map<String, List<Integer>> named = new TreeMap<>();
    PartitionId.byTopic(partitions)
        .forEach(
            (topicId, indexes) -> {
              TopicImage topic = image.topic(topicId);
              if (topic != null) {
                named.put(topic.name(), indexes);
              }
            });
    return named;
  }

  /**
   * A thread subscribes to all that the topology reads, and holds the inputs of its active tasks.
   */
  private List<GroupReport.Member> threadsOf(StreamsGroupDescription group) {
    Map<String, List<String>> inputs = new HashMap<>();
    group.topology().subtopologies().forEach(each -> inputs.put(each.id(), each.inputs()));
    List<String> topics =
        inputs.values().stream().flatMap(List::stream).distinct().sorted().toList();
    List<GroupReport.Member> threads = new ArrayList<>();
    for (StreamsGroupDescription.MemberDescription member : group.members()) {
      StreamsMember self = member.metadata();
      threads.add(
          new GroupReport.Member(
              member.id(),
              self.instanceId(),
              self.clientId(),
              self.clientHost(),
              topics,
              byName(partitionsOf(member.holdings().assigned().active(), inputs))));
    }
    return threads;
  }

  private Set<PartitionId> partitionsOf(Set<TaskId> tasks, Map<String, List<String>> inputs) {
    MetadataImage image = groups.image().get();
    Set<PartitionId> partitions = new HashSet<>();
    for (TaskId task : tasks) {
      for (String name : inputs.getOrDefault(task.subtopology(), List.of())) {
        TopicImage topic = image.topic(name);
        if (topic != null && task.partition() < topic.partitions().size()) {
          partitions.add(new PartitionId(topic.id(), task.partition()));
        }
      }
    }
    return partitions;
  }

  private static List<GroupReport.Member> membersOf(GroupDescription classic) {
    boolean consumers = classic.protocolType().equals("consumer");
    return classic.members().stream().map(member -> ofClassic(member, consumers)).toList();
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
