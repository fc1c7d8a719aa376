package dev.freshet.server.group.consumer;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.registry.Refusal;
import dev.freshet.server.runtime.ClientPattern;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A subscription by regular expression, and the topics that it matches. It goes through the topics
 * in steps of bounded work, and tries each name only once.
 */
final class TopicRegex {
  private final String text;
  private final long size;
  private @Nullable Predicate<String> pattern;
  private @Nullable ClusterView scanned;
  private @Nullable Scan scan;
  private Set<String> matches = Set.of();

  TopicRegex(String text) {
    this.text = text;
    this.size = (long) ClientPattern.expandedSize(text);
  }

  /** Refuses an expression that is not RE2, or whose compiling or matching could take too much. */
  static void check(String text) throws Refusal {
    try {
      var unused = ClientPattern.compile(text);
    } catch (IllegalArgumentException e) {
      throw new Refusal(
          Errors.INVALID_REGULAR_EXPRESSION,
          "Cannot subscribe by the regular expression `"
              + ConfigException.printable(text)
              + "`: "
              + e.getMessage()
              + ".");
    }
  }

  /** Whether it has been through the topics at least once. */
  boolean isResolved() {
    return scanned != null;
  }

  boolean isCurrent(ClusterView view) {
    return view.equals(scanned);
  }

  /** The matching topics as of the last complete scan. */
  Set<String> matches() {
    return matches;
  }

  /**
   * Works on a scan, and returns what is left of the budget, in characters of the expression times
   * those of the names.
   */
  long scan(ClusterView view, long budget) {
    if (pattern == null) {
      pattern = ClientPattern.compile(text);
    }
    if (scan == null) {
      scan = new Scan(view, view.topicNames().iterator(), new HashSet<>());
    }
    long left = budget;
    while (left > 0 && scan.names().hasNext()) {
      String name = scan.names().next();
      boolean known = scanned != null && scanned.topic(name) != null;
      left -= (long) name.length() * (known ? 1 : size);
      if (known ? matches.contains(name) : pattern.test(name)) {
        scan.found().add(name);
      }
    }
    if (!scan.names().hasNext()) {
      scanned = scan.view();
      matches = scan.found();
      scan = null;
    }
    return left;
  }

  private record Scan(ClusterView view, Iterator<String> names, Set<String> found) {}
}
