package dev.freshet.server.group.streams;

import java.util.Collection;
import java.util.stream.Collectors;

/** Something that a member should know of its group. The detail is for people. */
public record Status(Code code, String detail) {
  private static final int MAX_LISTED = 3;

  /** The kinds of status, with their numbers on the wire. */
  public enum Code {
    STALE_TOPOLOGY(0),
    MISSING_SOURCE_TOPICS(1),
    INCORRECTLY_PARTITIONED_TOPICS(2),
    MISSING_INTERNAL_TOPICS(3),
    SHUTDOWN_APPLICATION(4),
    ASSIGNMENT_DELAYED(5),
    MISSING_CLIENT_TAGS(6);

    public final int number;

    Code(int number) {
      this.number = number;
    }

    /** Whether the detail names topics. */
    public boolean isAboutTopics() {
      return this == MISSING_SOURCE_TOPICS
          || this == INCORRECTLY_PARTITIONED_TOPICS
          || this == MISSING_INTERNAL_TOPICS;
    }
  }

  /** Names the first few of some things, so that a detail stays short. */
  public static String list(Collection<String> names) {
    String first = names.stream().limit(MAX_LISTED).collect(Collectors.joining(", "));
    return names.size() > MAX_LISTED
        ? first + " and " + (names.size() - MAX_LISTED) + " more"
        : first;
  }
}
