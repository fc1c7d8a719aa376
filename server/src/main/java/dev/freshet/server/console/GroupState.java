package dev.freshet.server.console;

import dev.freshet.server.console.ask.Survey.Commit;
import dev.freshet.server.console.ask.Survey.GroupFacts;
import dev.freshet.server.console.ask.Survey.LogFacts;
import dev.freshet.server.controls.GroupReport;
import dev.freshet.server.metadata.TopicImage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A group in one snapshot, with all its topics, also those that a caller may not see.
 *
 * @param lags by topic
 * @param overtaken the assigned topics in which records were deleted before the group had committed
 *     them
 */
record GroupState(
    GroupFacts facts, int coordinator, Map<String, Lags> lags, Set<String> overtaken) {
  /** The look-up gives a partition's state, or null if it is not known. */
  static GroupState of(
      GroupFacts facts, int coordinator, Function<Commit, @Nullable LogState> logs) {
    Map<String, NavigableMap<Integer, Long>> byTopic = new HashMap<>();
    Set<String> overtaken = new TreeSet<>();
    Set<String> assigned = new HashSet<>();
    facts.report().members().forEach(member -> assigned.addAll(member.assignment().keySet()));
    for (Commit commit : facts.commits()) {
      LogState state = logs.apply(commit);
      if (state != null) {
        LogFacts log = state.facts();
        long lag =
            log.endOffset() - Math.max(commit.offset(), log.startOffset()) - commit.doneBeyond();
        byTopic
            .computeIfAbsent(commit.topic(), name -> new TreeMap<>())
            .put(commit.partition(), Math.max(0, lag));
        if (commit.offset() < log.startOffset() && assigned.contains(commit.topic())) {
          overtaken.add(commit.topic());
        }
      }
    }
    Map<String, Lags> lags = new HashMap<>();
    byTopic.forEach((topic, byPartition) -> lags.put(topic, new Lags(byPartition)));
    return new GroupState(facts, coordinator, Map.copyOf(lags), overtaken);
  }

  String id() {
    return report().groupId();
  }

  GroupReport report() {
    return facts.report();
  }

  /** Those that it subscribes to, is assigned or has offsets in. */
  Set<String> topics() {
    Set<String> topics = topicsOfMembers();
    facts.commits().forEach(commit -> topics.add(commit.topic()));
    return topics;
  }

  private Set<String> topicsOfMembers() {
    Set<String> topics = new TreeSet<>();
    for (GroupReport.Member member : report().members()) {
      topics.addAll(member.topics());
      topics.addAll(member.assignment().keySet());
    }
    return topics;
  }

  /** The ids of the consumers that the finished rebalance has left with no partition. */
  Set<String> idleMembers() {
    return report().members().stream()
        .filter(member -> facts.consumers() && report().isStable())
        .filter(member -> member.assignment().values().stream().allMatch(List::isEmpty))
        .map(GroupReport.Member::id)
        .collect(Collectors.toSet());
  }

  /** A sentence or two on its idle members, naming only what the caller sees; null for none. */
  @Nullable String whyIdle(Sight sight) {
    int idle = idleMembers().size();
    if (idle == 0) {
      return null;
    }
    int members = report().members().size();
    String fact =
        "%d of its %d members %s no partition."
            .formatted(idle, members, idle == 1 ? "has" : "have");
    TopicImage widest = null;
    for (String name : topicsOfMembers()) {
      TopicImage topic = sight.image().topic(name);
      if (topic != null
          && (widest == null || topic.partitions().size() > widest.partitions().size())) {
        widest = topic;
      }
    }
    if (widest == null || !sight.seesTopic(widest.name())) {
      return fact;
    }
    return widest.partitions().size() >= members
        ? fact + " There are enough partitions, so look at their subscriptions and the assignor."
        : fact
            + " There are too few: %s has %d. Add partitions, or run fewer members."
                .formatted(widest.name(), widest.partitions().size());
  }
}
