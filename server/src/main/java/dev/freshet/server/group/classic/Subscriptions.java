package dev.freshet.server.group.classic;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads the topics out of consumers' metadata, which is all that the broker ever looks at there.
 */
final class Subscriptions {
  static final String CONSUMER_PROTOCOL_TYPE = "consumer";

  private Subscriptions() {}

  /** Tells which topics the members consume: any at all, if one's metadata does not parse. */
  static Predicate<String> of(List<Member> members, @Nullable String protocolName) {
    Set<String> topics = new HashSet<>();
    for (Member member : members) {
      if (!addTopics(ByteBuffer.wrap(member.metadata(protocolName)), topics)) {
        return topic -> true;
      }
    }
    return topics::contains;
  }

  /** Every version of a subscription opens with its version and its topics. */
  private static boolean addTopics(ByteBuffer metadata, Set<String> topics) {
    try {
      metadata.getShort();
      int count = metadata.getInt();
      for (int i = 0; i < count; i++) {
        var name = new byte[metadata.getShort()];
        metadata.get(name);
        topics.add(new String(name, UTF_8));
      }
      return count >= 0;
    } catch (BufferUnderflowException | NegativeArraySizeException e) {
      return false;
    }
  }
}
