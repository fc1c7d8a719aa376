package dev.freshet.server.group.consumer;

import dev.freshet.server.group.assignor.AssignableTopic;
import dev.freshet.server.group.classic.MemberProfile;
import dev.freshet.server.group.record.GroupRecordCodec;
import dev.freshet.server.group.record.MemberMetadata;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.registry.Refusal;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.jspecify.annotations.Nullable;

/** The subscriptions and assignments that classic consumers wrap in JoinGroup and SyncGroup. */
final class ConsumerProtocol {
  static final String TYPE = "consumer";

  private ConsumerProtocol() {}

  /** A classic member, in the terms of a consumer group, and the partitions that it is using. */
  record Subscription(MemberMetadata metadata, Set<PartitionId> owned) {}

  /** Reads the metadata of a member's first protocol. All of them name the same topics. */
  static Subscription readSubscription(MemberProfile profile, ClusterView view) throws Refusal {
    var message =
        read(new ConsumerProtocolSubscription(), profile.protocols().values().iterator().next());
    Set<PartitionId> owned = new HashSet<>();
    message
        .ownedPartitions()
        .forEach(topic -> add(owned, view.topic(topic.topic()), topic.partitions()));
    String rackId = message.rackId();
    if (!message.topics().stream().allMatch(GroupRecordCodec::canStore)
        || (rackId != null && !GroupRecordCodec.canStore(rackId))) {
      throw malformed();
    }
    var metadata =
        new MemberMetadata(
            profile.instanceId(),
            rackId,
            profile.clientId(),
            profile.clientHost(),
            new HashSet<>(message.topics()),
            "",
            profile.rebalanceTimeoutMs(),
            null,
            new MemberMetadata.Classic(profile.sessionTimeoutMs(), profile.protocols()));
    return new Subscription(metadata, owned);
  }

  /**
   * Refuses an assignment with data of the client's own assignor, which the broker cannot replace.
   */
  static Set<PartitionId> readAssignment(byte[] bytes, ClusterView view) throws Refusal {
    Set<PartitionId> partitions = new HashSet<>();
    if (bytes.length > 0) {
      var message = read(new ConsumerProtocolAssignment(), bytes);
      if (message.userData() != null && message.userData().hasRemaining()) {
        throw new Refusal(Errors.INCONSISTENT_GROUP_PROTOCOL, "its members use a custom assignor");
      }
      message
          .assignedPartitions()
          .forEach(topic -> add(partitions, view.topic(topic.topic()), topic.partitions()));
    }
    return partitions;
  }

  /** Writes an assignment in the version in which the member subscribed. */
  static byte[] writeAssignment(
      Collection<PartitionId> partitions, MemberMetadata.Classic member, ClusterView view) {
    var message = new ConsumerProtocolAssignment();
    PartitionId.byTopic(partitions)
        .forEach(
            (topicId, indexes) -> {
              String name = view.nameOf(topicId);
              if (name != null) {
                message
                    .assignedPartitions()
                    .add(
                        new ConsumerProtocolAssignment.TopicPartition()
                            .setTopic(name)
                            .setPartitions(indexes));
              }
            });
    short version =
        versionOf(message, ByteBuffer.wrap(member.protocols().values().iterator().next()));
    var cache = new ObjectSerializationCache();
    ByteBuffer bytes = ByteBuffer.allocate(Short.BYTES + message.size(cache, version));
    message.write(new ByteBufferAccessor(bytes.putShort(version)), cache, version);
    return bytes.array();
  }

  private static <M extends ApiMessage> M read(M message, byte[] bytes) throws Refusal {
    try {
      ByteBuffer buffer = ByteBuffer.wrap(bytes);
      short version = versionOf(message, buffer);
      if (version < 0) {
        throw malformed();
      }
      message.read(new ByteBufferAccessor(buffer), version);
      return message;
    } catch (RuntimeException e) { // Generated readers throw nothing more particular.
      throw malformed();
    }
  }

  /** Later versions only ever add fields at the end. */
  private static short versionOf(ApiMessage message, ByteBuffer bytes) {
    return (short) Math.min(bytes.getShort(), message.highestSupportedVersion());
  }

  private static void add(
      Set<PartitionId> partitions, @Nullable AssignableTopic topic, List<Integer> indexes) {
    for (int index : indexes) {
      if (topic != null && index >= 0 && index < topic.partitionCount()) {
        partitions.add(new PartitionId(topic.id(), index));
      }
    }
  }

  private static Refusal malformed() {
    return new Refusal(
        Errors.INCONSISTENT_GROUP_PROTOCOL,
        "a member's subscription or assignment is not in the consumer format");
  }
}
