package dev.freshet.server.console;

import dev.freshet.server.client.NamedPartition;
import dev.freshet.server.console.History.Sample;
import dev.freshet.server.console.ask.Survey;
import dev.freshet.server.controls.GroupReport;
import dev.freshet.server.metadata.TopicImage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The answers about groups, without the topics that the caller may not describe. */
final class GroupViews {
  /** As many lines as a chart can tell apart. */
  private static final int CHARTED = 6;

  private GroupViews() {}

  record Summary(
      String id,
      String protocol,
      String state,
      int members,
      int idle,
      List<String> topics,
      @Nullable Long lag) {}

  record Detail(
      Summary summary,
      String assignor,
      int coordinator,
      @Nullable String whyIdle,
      List<MemberRow> members,
      List<PartitionRow> partitions,
      LagHistory history) {}

  record MemberRow(
      String id,
      @Nullable String instanceId,
      String clientId,
      String host,
      Map<String, List<Integer>> assignment,
      boolean idle) {}

  /**
   * A partition of one of the group's topics.
   *
   * @param members the places in the list of members of those that read it
   * @param lag null if the group has not committed here, or the leader gave no answer
   */
  record PartitionRow(
      String topic,
      int partition,
      List<Integer> members,
      @Nullable Long committedOffset,
      @Nullable Long endOffset,
      @Nullable Long lag) {}

  record LagHistory(List<Long> timesMs, List<@Nullable Long> total, List<Line> lines) {}

  record Line(String topic, int partition, List<@Nullable Long> lags) {}

  static Summary summary(Sight sight, GroupState group) {
    GroupReport report = group.report();
    return new Summary(
        group.id(),
        report.protocol(),
        report.state(),
        report.members().size(),
        group.idleMembers().size(),
        group.topics().stream().filter(sight::seesTopic).toList(),
        Lags.sum(group.lags(), sight::seesTopic));
  }

  /** The history is of the chosen partition, or else of those that lag most. */
  static Detail detail(Sight sight, GroupState group, @Nullable NamedPartition chosen) {
    Summary summary = summary(sight, group);
    Set<String> idle = group.idleMembers();
    List<MemberRow> members =
        group.report().seenBy(sight.access()).members().stream()
            .sorted(
                Comparator.comparing(GroupReport.Member::clientId)
                    .thenComparing(GroupReport.Member::id))
            .map(
                each ->
                    new MemberRow(
                        each.id(),
                        each.instanceId(),
                        each.clientId(),
                        each.host(),
                        each.assignment(),
                        idle.contains(each.id())))
            .toList();
    List<PartitionRow> partitions = partitionsOf(sight, group, summary.topics(), members);
    List<NamedPartition> charted =
        partitions.stream()
            .filter(row -> chosen == null ? row.lag() != null : nameOf(row).equals(chosen))
            .sorted(Comparator.comparingLong(row -> row.lag() == null ? 0 : -row.lag()))
            .limit(CHARTED)
            .map(GroupViews::nameOf)
            .sorted()
            .toList();
    return new Detail(
        summary,
        group.report().assignor(),
        group.coordinator(),
        group.whyIdle(sight),
        members,
        partitions,
        historyOf(sight, group.id(), charted));
  }

  private static NamedPartition nameOf(PartitionRow row) {
    return new NamedPartition(row.topic(), row.partition());
  }

  private static List<PartitionRow> partitionsOf(
      Sight sight, GroupState group, List<String> topics, List<MemberRow> members) {
    Map<NamedPartition, List<Integer>> holders = new HashMap<>();
    for (int place = 0; place < members.size(); place++) {
      for (var held : members.get(place).assignment().entrySet()) {
        for (int index : held.getValue()) {
          holders
              .computeIfAbsent(new NamedPartition(held.getKey(), index), name -> new ArrayList<>())
              .add(place);
        }
      }
    }
    Map<NamedPartition, Long> commits = new HashMap<>();
    for (Survey.Commit commit : group.facts().commits()) {
      commits.put(new NamedPartition(commit.topic(), commit.partition()), commit.offset());
    }
    List<PartitionRow> rows = new ArrayList<>();
    for (String name : topics) {
      TopicImage topic = sight.image().topic(name);
      if (topic == null) {
        continue;
      }
      Map<Integer, LogState> logs = sight.snapshot().logsOf(topic);
      for (int index = 0; index < topic.partitions().size(); index++) {
        NamedPartition partition = new NamedPartition(name, index);
        LogState log = logs.get(index);
        rows.add(
            new PartitionRow(
                name,
                index,
                holders.getOrDefault(partition, List.of()),
                commits.get(partition),
                log == null ? null : Long.valueOf(log.facts().endOffset()),
                lagIn(group.lags(), partition)));
      }
    }
    return rows;
  }

  private static LagHistory historyOf(Sight sight, String groupId, List<NamedPartition> charted) {
    var history = new LagHistory(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (NamedPartition name : charted) {
      history.lines().add(new Line(name.topic(), name.index(), new ArrayList<>()));
    }
    for (Sample sample : sight.history().samples()) {
      Map<String, Lags> lags = sample.lagsOf(groupId);
      history.timesMs().add(sample.wallMs());
      history.total().add(Lags.sum(lags, sight::seesTopic));
      for (Line line : history.lines()) {
        line.lags().add(lagIn(lags, new NamedPartition(line.topic(), line.partition())));
      }
    }
    return history;
  }

  private static @Nullable Long lagIn(Map<String, Lags> byTopic, NamedPartition partition) {
    Lags lags = byTopic.get(partition.topic());
    return lags == null ? null : lags.in(partition.index());
  }
}
