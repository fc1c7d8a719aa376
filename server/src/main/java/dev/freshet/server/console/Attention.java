package dev.freshet.server.console;

import dev.freshet.server.console.ask.Survey.Folder;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Finds what is wrong now, among the things that one caller sees. */
final class Attention {
  private static final long WINDOW_MS = 60_000;

  /** Less growth than this within the window is the ordinary swing between two commits. */
  private static final long MIN_LAG_GROWTH = 100;

  private static final int FULL_DISK_PERCENT = 90;

  /**
   * One thing to look at.
   *
   * @param urgent whether clients are being refused, or records lost
   * @param kind {@code broker}, {@code topic} or {@code group}
   */
  record Concern(boolean urgent, String kind, String name, String text) {}

  private final Sight sight;
  private final List<Concern> found = new ArrayList<>();

  private Attention(Sight sight) {
    this.sight = sight;
  }

  /** The urgent ones first. */
  static List<Concern> in(Sight sight) {
    Attention attention = new Attention(sight);
    sight.image().brokers().forEach(attention::check);
    sight.topics().forEach(attention::check);
    List<GroupState> groups = sight.groups();
    groups.forEach(attention::check);
    attention.checkLagOf(groups);
    attention.found.sort(Comparator.comparing(concern -> !concern.urgent()));
    return attention.found;
  }

  private void check(BrokerImage broker) {
    String name = Integer.toString(broker.nodeId());
    String silence = sight.snapshot().silent().get(broker.nodeId());
    Snapshot.BrokerState state = sight.snapshot().brokers().get(broker.nodeId());
    if (!broker.isLive()) {
      add(true, "broker", name, "It is down, starting, or cut off from the controllers.");
    } else if (silence != null) {
      add(true, "broker", name, silence + " Its partitions and groups are missing here.");
    } else if (state != null && !state.allGroups()) {
      add(
          false,
          "broker",
          name,
          "Some of its groups are not shown: they are loading, or too many.");
    }
    if (state != null && sight.seesCluster()) {
      state.folders().stream().distinct().forEach(folder -> check(name, folder));
    }
  }

  private void check(String broker, Folder folder) {
    if (folder.totalBytes() < 0) {
      add(true, "broker", broker, "A data folder cannot be read.");
    } else if (folder.totalBytes() > 0) {
      long percent = 100 - Math.round(100.0 * folder.usableBytes() / folder.totalBytes());
      if (percent >= FULL_DISK_PERCENT) {
        add(percent == 100, "broker", broker, "A data folder's disk is " + percent + "% full.");
      }
    }
  }

  private void check(TopicImage topic) {
    Map<Health, Integer> counts = new TreeMap<>();
    for (int index = 0; index < topic.partitions().size(); index++) {
      counts.merge(Health.of(sight, topic, index), 1, Integer::sum);
    }
    counts.remove(Health.FINE);
    counts.forEach(
        (health, count) ->
            add(
                health != Health.UNDER_REPLICATED,
                "topic",
                topic.name(),
                partitions(count) + health.symptom));
    long held =
        sight.snapshot().logsOf(topic).values().stream()
            .filter(log -> log.heldMs() >= WINDOW_MS)
            .count();
    if (held > 0) {
      add(
          false,
          "topic",
          topic.name(),
          partitions(held)
              + "had a transaction open for over a minute, which holds up read_committed consumers.");
    }
  }

  private static String partitions(long count) {
    return count == 1 ? "1 partition has " : count + " partitions have ";
  }

  private void check(GroupState group) {
    String idle = group.whyIdle(sight);
    if (idle != null) {
      add(false, "group", group.id(), idle);
    }
    List<String> overtaken = group.overtaken().stream().filter(sight::seesTopic).toList();
    if (!overtaken.isEmpty()) {
      add(
          true,
          "group",
          group.id(),
          "Records of " + String.join(", ", overtaken) + " were deleted before it committed them.");
    }
  }

  private void checkLagOf(List<GroupState> groups) {
    long nowMs = sight.snapshot().wallMs();
    var first = sight.history().at(nowMs - WINDOW_MS).orElse(null);
    var middle = sight.history().at(nowMs - WINDOW_MS / 2).orElse(null);
    if (first == null || middle == null) {
      return;
    }
    for (GroupState group : groups) {
      Long before = Lags.sum(first.lagsOf(group.id()), sight::seesTopic);
      Long between = Lags.sum(middle.lagsOf(group.id()), sight::seesTopic);
      Long now = Lags.sum(group.lags(), sight::seesTopic);
      if (before != null
          && between != null
          && now != null
          && between - before >= MIN_LAG_GROWTH / 2
          && now - between >= MIN_LAG_GROWTH / 2) {
        add(
            false,
            "group",
            group.id(),
            String.format(
                Locale.ROOT,
                "It %s: its lag grew from %,d to %,d in %d seconds.",
                group.report().members().isEmpty() ? "has no members" : "is falling behind",
                before,
                now,
                (nowMs - first.wallMs()) / 1000));
      }
    }
  }

  private void add(boolean urgent, String kind, String name, String text) {
    found.add(new Concern(urgent, kind, name, text));
  }
}
