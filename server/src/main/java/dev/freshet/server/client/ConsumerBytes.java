package dev.freshet.server.client;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageUtil;

/** What classic consumers wrap in JoinGroup and SyncGroup, as a client writes and reads it. */
final class ConsumerBytes {
  /** Later versions only add fields at the end, and none of those is needed here. */
  private static final short VERSION = 0;

  private ConsumerBytes() {}

  static byte[] subscription(Collection<String> topics) {
    return write(new ConsumerProtocolSubscription().setTopics(List.copyOf(topics)));
  }

  static byte[] assignment(Collection<NamedPartition> partitions) {
    var message = new ConsumerProtocolAssignment();
    NamedPartition.byTopic(partitions)
        .forEach(
            (topic, indexes) ->
                message
                    .assignedPartitions()
                    .add(
                        new ConsumerProtocolAssignment.TopicPartition()
                            .setTopic(topic)
                            .setPartitions(indexes)));
    return write(message);
  }

  static List<String> topicsIn(byte[] subscription) throws RequestFailure {
    return read(new ConsumerProtocolSubscription(), subscription).topics();
  }

  static List<NamedPartition> partitionsIn(byte[] assignment) throws RequestFailure {
    List<NamedPartition> partitions = new ArrayList<>();
    for (var topic : read(new ConsumerProtocolAssignment(), assignment).assignedPartitions()) {
      topic.partitions().forEach(index -> partitions.add(new NamedPartition(topic.topic(), index)));
    }
    return partitions;
  }

  private static byte[] write(ApiMessage message) {
    return MessageUtil.toVersionPrefixedBytes(VERSION, message);
  }

  private static <M extends ApiMessage> M read(M message, byte[] bytes) throws RequestFailure {
    try {
      if (bytes.length > 0) {
        message.read(new ByteBufferAccessor(ByteBuffer.wrap(bytes).position(Short.BYTES)), VERSION);
      }
      return message;
    } catch (RuntimeException e) { // Generated readers throw nothing more particular.
      throw new RequestFailure(
          Errors.INCONSISTENT_GROUP_PROTOCOL, "A member's data is not in the consumer format.");
    }
  }
}
