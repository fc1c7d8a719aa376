package dev.freshet.server.console;

import dev.freshet.server.console.ask.Brokers.Replies;
import dev.freshet.server.console.ask.Survey;
import dev.freshet.server.console.ask.Survey.Folder;
import dev.freshet.server.console.ask.Survey.GroupFacts;
import dev.freshet.server.console.ask.Survey.LogFacts;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the brokers answered at one moment. It never changes.
 *
 * @param spanMs since the snapshot before; 0 if there was none
 * @param silent a sentence for each live broker that gave no answer
 * @param logs by topic id and partition, with an entry for every topic that there was
 */
record Snapshot(
    long wallMs,
    long spanMs,
    Map<Integer, BrokerState> brokers,
    Map<Integer, String> silent,
    Map<String, Map<Integer, LogState>> logs,
    Map<String, GroupState> groups) {

  record BrokerState(
      long sizeBytes, List<Folder> folders, Set<String> failedLogs, boolean allGroups) {}

  static Snapshot of(
      Replies<Survey.Answer> replies,
      MetadataImage image,
      long wallMs,
      @Nullable Snapshot before,
      long spanMs) {
    var next =
        new Snapshot(
            wallMs,
            before == null ? 0 : Math.max(1, spanMs),
            new TreeMap<>(),
            replies.failures(),
            new HashMap<>(),
            new TreeMap<>());
    image.topics().forEach(topic -> next.logs.put(topic.id().toString(), new HashMap<>()));
    replies
        .answers()
        .forEach(
            (nodeId, answer) -> {
              next.brokers.put(
                  nodeId,
                  new BrokerState(
                      answer.sizeBytes(),
                      answer.folders(),
                      Set.copyOf(answer.failedLogs()),
                      answer.allGroups()));
              answer.logs().forEach(facts -> next.add(facts, before));
            });
    replies
        .answers()
        .forEach(
            (nodeId, answer) -> answer.groups().forEach(group -> next.add(group, nodeId, image)));
    return next;
  }

  private void add(LogFacts facts, @Nullable Snapshot before) {
    Map<Integer, LogState> topic = logs.get(facts.topicId());
    if (topic == null) {
      return;
    }
    Map<Integer, LogState> earlier = before == null ? Map.of() : before.logs.get(facts.topicId());
    LogState last = earlier == null ? null : earlier.get(facts.partition());
    topic.merge(
        facts.partition(),
        last == null ? LogState.first(facts, earlier == null) : last.then(facts, spanMs),
        // A broker may not know yet that it has been replaced.
        (one, other) -> one.facts().leaderEpoch() > other.facts().leaderEpoch() ? one : other);
  }

  private void add(GroupFacts group, int coordinator, MetadataImage image) {
    groups.put(
        group.report().groupId(),
        GroupState.of(
            group,
            coordinator,
            commit -> {
              TopicImage topic = image.topic(commit.topic());
              return topic == null ? null : logsOf(topic).get(commit.partition());
            }));
  }

  /** By partition. Those whose leader did not answer are missing. */
  Map<Integer, LogState> logsOf(TopicImage topic) {
    return logs.getOrDefault(topic.id().toString(), Map.of());
  }

  boolean hasAllGroups() {
    return silent.isEmpty() && brokers.values().stream().allMatch(BrokerState::allGroups);
  }

  boolean hasFailed(TopicImage topic, int partition, int nodeId) {
    BrokerState broker = brokers.get(nodeId);
    return broker != null && broker.failedLogs().contains(topic.name() + "-" + partition);
  }

  /** Since the snapshot before. */
  Traffic addedTo(TopicImage topic) {
    Traffic sum = Traffic.NONE;
    for (LogState log : logsOf(topic).values()) {
      sum = log.added() == null ? sum : sum.plus(log.added());
    }
    return sum;
  }

  /** Null until there are two snapshots. */
  @Nullable Double perSecond(long count) {
    return spanMs == 0 ? null : Double.valueOf(Traffic.perSecond(count, spanMs));
  }
}
