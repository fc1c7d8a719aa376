package dev.freshet.server.console;

import dev.freshet.server.console.Attention.Concern;
import dev.freshet.server.console.History.Throughput;
import dev.freshet.server.console.ask.Survey.Folder;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The answer for the first page. Counts and rates are of the topics that the caller sees, less the
 * internal ones.
 *
 * @param concerns the number of which {@code attention} has the first
 */
record Overview(
    String clusterId,
    int nodeId,
    int topics,
    int partitions,
    int groups,
    List<BrokerRow> brokers,
    Throughput throughput,
    List<Concern> attention,
    int concerns) {
  private static final int MAX_CONCERNS = 100;

  /**
   * One broker.
   *
   * @param disk that of its fullest data folder
   */
  record BrokerRow(
      int id,
      String state,
      List<String> listeners,
      @Nullable String rack,
      int leaders,
      int replicas,
      @Nullable Double recordsPerSecond,
      @Nullable Long sizeBytes,
      @Nullable Folder disk) {}

  private static final class Share {
    int leaders;
    int replicas;
    long addedRecords;
  }

  static Overview of(Sight sight) {
    List<TopicImage> topics = sight.topics().stream().filter(each -> !each.isInternal()).toList();
    Map<Integer, Share> shares = new HashMap<>();
    topics.forEach(topic -> share(topic, sight.snapshot().logsOf(topic), shares));
    List<Concern> concerns = Attention.in(sight);
    return new Overview(
        sight.image().clusterId(),
        sight.image().brokerConfig().nodeId(),
        topics.size(),
        topics.stream().mapToInt(topic -> topic.partitions().size()).sum(),
        sight.groups().size(),
        sight.image().brokers().stream()
            .map(each -> rowOf(sight, each, shares.getOrDefault(each.nodeId(), new Share())))
            .toList(),
        sight
            .history()
            .throughput(
                name -> !TopicNames.isInternal(name) && sight.seesTopic(name), sight.seesCluster()),
        concerns.stream().limit(MAX_CONCERNS).toList(),
        concerns.size());
  }

  private static void share(
      TopicImage topic, Map<Integer, LogState> logs, Map<Integer, Share> shares) {
    for (int index = 0; index < topic.partitions().size(); index++) {
      PartitionImage partition = topic.partitions().get(index);
      for (int nodeId : partition.replicas()) {
        shares.computeIfAbsent(nodeId, id -> new Share()).replicas++;
      }
      Share leader = shares.computeIfAbsent(partition.leader(), id -> new Share());
      leader.leaders++;
      LogState log = logs.get(index);
      if (log != null && log.added() != null) {
        leader.addedRecords += log.added().records();
      }
    }
  }

  private static BrokerRow rowOf(Sight sight, BrokerImage broker, Share share) {
    Snapshot snapshot = sight.snapshot();
    Snapshot.BrokerState state = snapshot.brokers().get(broker.nodeId());
    Snapshot.BrokerState storage = sight.seesCluster() ? state : null;
    return new BrokerRow(
        broker.nodeId(),
        broker.isLive() && snapshot.silent().containsKey(broker.nodeId())
            ? "silent"
            : broker.state().name().toLowerCase(Locale.ROOT),
        sight.seesCluster() ? listenersOf(broker) : List.of(),
        broker.rack(),
        share.leaders,
        share.replicas,
        state == null ? null : snapshot.perSecond(share.addedRecords),
        storage == null ? null : Long.valueOf(storage.sizeBytes()),
        storage == null ? null : fullest(storage.folders()));
  }

  private static List<String> listenersOf(BrokerImage broker) {
    return broker.endpoints().entrySet().stream()
        .map(each -> each.getKey() + "://" + each.getValue().host() + ":" + each.getValue().port())
        .sorted()
        .toList();
  }

  private static @Nullable Folder fullest(List<Folder> folders) {
    return folders.stream()
        .filter(folder -> folder.totalBytes() > 0)
        .min(Comparator.comparingDouble(each -> (double) each.usableBytes() / each.totalBytes()))
        .orElse(null);
  }
}
