package dev.freshet.server.api.groups;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Finds the topic names in what classic consumers tell each other. Of bytes that do not parse, it
 * gives the names before the fault. It makes no object for what lies between the names.
 */
final class ConsumerBytes {
  private ConsumerBytes() {}

  /**
   * Those subscribed to and, from version 1, those of the partitions that the member still owns.
   */
  static List<String> topicsOfSubscription(byte[] subscription) {
    return collect(
        subscription,
        (bytes, topics) -> {
          short version = bytes.getShort();
          for (int left = bytes.getInt(); left > 0; left--) {
            topics.add(name(bytes));
          }
          if (version >= 1) {
            skip(bytes, Math.max(0, bytes.getInt())); // The assignor's own data.
            addTopicsOfPartitions(bytes, topics);
          }
        });
  }

  static List<String> topicsOfAssignment(byte[] assignment) {
    return collect(
        assignment, (bytes, topics) -> addTopicsOfPartitions(skip(bytes, Short.BYTES), topics));
  }

  private static List<String> collect(byte[] bytes, BiConsumer<ByteBuffer, List<String>> reader) {
    List<String> topics = new ArrayList<>();
    try {
      reader.accept(ByteBuffer.wrap(bytes), topics);
      return topics;
    } catch (BufferUnderflowException endsTooSoon) {
      return topics;
    }
  }

  private static void addTopicsOfPartitions(ByteBuffer bytes, List<String> topics) {
    for (int left = bytes.getInt(); left > 0; left--) {
      topics.add(name(bytes));
      skip(bytes, (long) bytes.getInt() * Integer.BYTES);
    }
  }

  private static String name(ByteBuffer bytes) {
    int length = bytes.getShort();
    return UTF_8.decode(bytes.slice(skip(bytes, length).position() - length, length)).toString();
  }

  private static ByteBuffer skip(ByteBuffer bytes, long count) {
    if (count < 0 || count > bytes.remaining()) {
      throw new BufferUnderflowException();
    }
    return bytes.position(bytes.position() + (int) count);
  }
}
