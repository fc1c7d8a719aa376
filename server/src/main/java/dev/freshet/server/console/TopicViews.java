package dev.freshet.server.console;

import dev.freshet.server.config.Descriptions;
import dev.freshet.server.console.History.Throughput;
import dev.freshet.server.console.ask.Survey.LogFacts;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The answers about topics. A figure is null if it is not known, or not the caller's to see. */
final class TopicViews {
  private TopicViews() {}

  /**
   * A topic in the list.
   *
   * @param offsets between the starts and the ends, which compaction makes more than the records
   * @param sizeBytes of the leaders' logs
   */
  record Summary(
      String name,
      boolean internal,
      int partitions,
      int replicas,
      String health,
      long offsets,
      @Nullable Long sizeBytes,
      @Nullable Double recordsPerSecond) {}

  record Detail(
      Summary summary, List<PartitionRow> partitions, Throughput throughput, List<Reader> groups) {}

  record PartitionRow(
      int partition,
      int leader,
      List<Integer> replicas,
      List<Integer> inSync,
      String health,
      @Nullable Long startOffset,
      @Nullable Long endOffset,
      @Nullable Long sizeBytes,
      @Nullable Double recordsPerSecond) {}

  record Reader(String id, @Nullable Long lag) {}

  record Config(String name, @Nullable String value, String source, String documentation) {}

  static Summary summary(Sight sight, TopicImage topic) {
    Snapshot snapshot = sight.snapshot();
    List<LogFacts> logs = snapshot.logsOf(topic).values().stream().map(LogState::facts).toList();
    return new Summary(
        topic.name(),
        topic.isInternal(),
        topic.partitions().size(),
        topic.partitions().get(0).targetReplicas().size(),
        IntStream.range(0, topic.partitions().size())
            .mapToObj(index -> Health.of(sight, topic, index))
            .max(Comparator.naturalOrder())
            .orElseThrow()
            .word(),
        logs.stream().mapToLong(log -> log.endOffset() - log.startOffset()).sum(),
        sight.seesCluster()
            ? Long.valueOf(logs.stream().mapToLong(LogFacts::sizeBytes).sum())
            : null,
        snapshot.perSecond(snapshot.addedTo(topic).records()));
  }

  static Detail detail(Sight sight, TopicImage topic) {
    Map<Integer, LogState> logs = sight.snapshot().logsOf(topic);
    boolean sizes = sight.seesCluster();
    return new Detail(
        summary(sight, topic),
        IntStream.range(0, topic.partitions().size())
            .mapToObj(index -> rowOf(sight, topic, index, logs.get(index), sizes))
            .toList(),
        sight.history().throughput(topic.name()::equals, sizes),
        sight.groups().stream()
            .filter(group -> group.topics().contains(topic.name()))
            .map(group -> new Reader(group.id(), Lags.sum(group.lags(), topic.name()::equals)))
            .toList());
  }

  private static PartitionRow rowOf(
      Sight sight, TopicImage topic, int index, @Nullable LogState log, boolean sizes) {
    PartitionImage partition = topic.partitions().get(index);
    Traffic added = log == null ? null : log.added();
    return new PartitionRow(
        index,
        partition.leader(),
        partition.replicas(),
        partition.isr(),
        Health.of(sight, topic, index).word(),
        log == null ? null : Long.valueOf(log.facts().startOffset()),
        log == null ? null : Long.valueOf(log.facts().endOffset()),
        log == null || !sizes ? null : Long.valueOf(log.facts().sizeBytes()),
        added == null ? null : sight.snapshot().perSecond(added.records()));
  }

  static List<Config> configs(MetadataImage image, TopicImage topic) {
    return Descriptions.ofTopic(image.brokerConfig(), topic.configs()).stream()
        .map(
            entry ->
                new Config(
                    entry.setting().name(),
                    entry.setting().isSecret() ? null : entry.value(),
                    entry.source().name().toLowerCase(Locale.ROOT),
                    entry.setting().documentation()))
        .toList();
  }
}
