package dev.freshet.server.metadata;

import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Kafka's rules for the names of topics, which also keep them safe as names of folders. */
public final class TopicNames {
  public static final String CONSUMER_OFFSETS = "__consumer_offsets";
  public static final String TRANSACTION_STATE = "__transaction_state";
  public static final String SHARE_GROUP_STATE = "__share_group_state";

  private static final int MAX_LENGTH = 249;

  private TopicNames() {}

  public static boolean isInternal(String name) {
    return name.equals(CONSUMER_OFFSETS)
        || name.equals(TRANSACTION_STATE)
        || name.equals(SHARE_GROUP_STATE);
  }

  /** Why no topic can have this name, or null if one can. */
  public static @Nullable String problem(String name) {
    if (name.isEmpty() || name.equals(".") || name.equals("..")) {
      return "A topic name cannot be empty, '.' or '..'.";
    }
    if (name.length() > MAX_LENGTH) {
      return "A topic name can have " + MAX_LENGTH + " characters at most.";
    }
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      boolean alphanumeric = c < 128 && Character.isLetterOrDigit(c);
      if (!alphanumeric && c != '.' && c != '_' && c != '-') {
        return "A topic name can hold only dots, underscores, hyphens and ASCII letters or digits.";
      }
    }
    return null;
  }

  /** The error for a name that no topic has. */
  public static Errors errorIfMissing(String name) {
    return problem(name) == null
        ? Errors.UNKNOWN_TOPIC_OR_PARTITION
        : Errors.INVALID_TOPIC_EXCEPTION;
  }

  /** Metric names do not tell '.' from '_', so no two topics may have the same key. */
  static String collisionKey(String name) {
    return name.replace('.', '_');
  }
}
