package dev.freshet.server.group.consumer;

import dev.freshet.server.group.assignor.AssignableTopic;
import dev.freshet.server.group.record.MemberMetadata;
import dev.freshet.server.group.registry.ClusterView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The topics that a group's members subscribe to. What regular expressions match is not stored, as
 * it follows from the metadata.
 */
final class SubscribedTopics {
  /** A few milliseconds of matching: thousands of topics for an ordinary expression. */
  private static final long SCAN_BUDGET = 2_000_000;

  private final Tally<String> names = new Tally<>();
  private final Tally<String> regexUsers = new Tally<>();
  private final Map<String, TopicRegex> regexes = new HashMap<>();
  private final Set<TopicRegex> behind = new LinkedHashSet<>();
  private final Set<TopicRegex> unresolved = new HashSet<>();
  private @Nullable ClusterView followed;
  private boolean changed;

  /** Counts a member's subscription in, or with -1 out. */
  void count(MemberMetadata member, int change) {
    member.topicNames().forEach(name -> names.add(name, change));
    String text = member.regex();
    if (text.isEmpty()) {
      return;
    }
    regexUsers.add(text, change);
    if (regexUsers.of(text) == 0) {
      TopicRegex unused = regexes.remove(text);
      behind.remove(unused);
      unresolved.remove(unused);
    } else if (!regexes.containsKey(text)) {
      var regex = new TopicRegex(text);
      regexes.put(text, regex);
      behind.add(regex);
      unresolved.add(regex);
    }
  }

  /** Takes a bounded step toward the view. It costs nothing once it has caught up. */
  void follow(ClusterView view) {
    if (!view.equals(followed)) {
      followed = view;
      changed = true;
      behind.addAll(regexes.values());
    }
    for (long budget = SCAN_BUDGET; budget > 0 && !behind.isEmpty(); ) {
      TopicRegex regex = behind.iterator().next();
      Set<String> before = regex.matches();
      budget = regex.scan(view, budget);
      changed |= !before.equals(regex.matches());
      behind.remove(regex);
      if (!regex.isCurrent(view)) {
        behind.add(regex);
      }
      if (regex.isResolved()) {
        unresolved.remove(regex);
      }
    }
  }

  boolean isBehind() {
    return !behind.isEmpty();
  }

  /** Until then an assignment would take topics from members that subscribe to them. */
  boolean isResolved() {
    return unresolved.isEmpty();
  }

  /** Tells whether the topics may have changed since the last call. */
  boolean takeChange() {
    boolean result = changed;
    changed = false;
    return result;
  }

  /** Whether any member subscribes to a topic, or may turn out to. */
  boolean mayInclude(String topic) {
    return names.of(topic) > 0
        || !isResolved()
        || regexes.values().stream().anyMatch(regex -> regex.matches().contains(topic));
  }

  boolean mayInclude(MemberMetadata member, String topic) {
    TopicRegex regex = regexes.get(member.regex());
    return member.topicNames().contains(topic)
        || (regex != null && (!regex.isResolved() || regex.matches().contains(topic)));
  }

  /** What a regular expression matched at its last complete scan. */
  Set<String> matchesOf(String regexText) {
    TopicRegex regex = regexes.get(regexText);
    return regex == null ? Set.of() : regex.matches();
  }

  /** The existing topics of one subscription, but for some matches, in order of name. */
  List<AssignableTopic> resolve(
      Set<String> topicNames, String regexText, Set<String> hidden, ClusterView view) {
    Set<String> all = new TreeSet<>(matchesOf(regexText));
    hidden.forEach(all::remove);
    all.addAll(topicNames);
    return all.stream().map(view::topic).filter(Objects::nonNull).toList();
  }

  /** A number that changes when a subscribed topic comes, goes or grows. */
  long hash(ClusterView view) {
    Set<String> all = new HashSet<>(names.values());
    regexes.values().forEach(regex -> all.addAll(regex.matches()));
    long hash = 0;
    for (String name : all) {
      AssignableTopic topic = view.topic(name);
      if (topic != null) {
        // Ids are random, so an odd multiplier made from one is as good as a hash function.
        hash +=
            topic.id().getMostSignificantBits()
                + (topic.id().getLeastSignificantBits() << 1 | 1) * topic.partitionCount();
      }
    }
    return hash;
  }
}
