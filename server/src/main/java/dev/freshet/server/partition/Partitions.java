package dev.freshet.server.partition;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.MetadataListener;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.WorkerPool;
import dev.freshet.storage.folder.FolderException;
import dev.freshet.storage.folder.LogStore;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogConfig;
import dev.freshet.storage.log.LogId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The partitions of this broker, kept in step with the metadata. Only the controller's executor
 * changes them, once {@link #recover} is done; any thread may look one up.
 */
public final class Partitions implements MetadataListener {
  private final LogStore store;
  private final PartitionTools tools;
  private final Map<String, List<Partition>> byName = new ConcurrentHashMap<>();
  private final Map<Uuid, List<Partition>> byId = new ConcurrentHashMap<>();
  private @Nullable BrokerConfig appliedConfig;

  public Partitions(LogStore store, PartitionTools tools) {
    this.store = store;
    this.tools = tools;
  }

  /** Opens the log of every partition, side by side, and waits for them. */
  public void recover(MetadataImage image, WorkerPool pool, int parallelism)
      throws FolderException {
    Set<LogId> live = LogIds.liveIn(image);
    store.reconcile(live, LogIds.deletedIn(image));
    Map<String, LogConfig> configs = new HashMap<>();
    for (TopicImage topic : image.topics()) {
      configs.put(topic.name(), PartitionSettings.of(topic, image.brokerConfig()).log());
    }
    Map<LogId, Log> logs = new ConcurrentHashMap<>();
    long nowMs = tools.clock().wallMs();
    pool.forEach(
        List.copyOf(live),
        parallelism,
        id -> logs.put(id, store.open(id, requireNonNull(configs.get(id.topic())), nowMs)));
    for (TopicImage topic : image.topics()) {
      apply(topic, image.brokerConfig(), (id, config) -> requireNonNull(logs.get(id)));
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // The config keeps its identity until it changes.
  public void onChange(MetadataImage next, List<TopicImage> changed, List<TopicImage> deleted) {
    for (TopicImage topic : deleted) {
      remove(topic);
    }
    BrokerConfig config = next.brokerConfig();
    for (TopicImage topic : config == appliedConfig ? changed : next.topics()) {
      apply(topic, config, store::create);
    }
    appliedConfig = config;
  }

  private void apply(
      TopicImage topic, BrokerConfig config, BiFunction<LogId, LogConfig, Log> newLog) {
    PartitionSettings settings = PartitionSettings.of(topic, config);
    List<Partition> partitions = new ArrayList<>(byId.getOrDefault(topic.id(), List.of()));
    for (int index = 0; index < topic.partitions().size(); index++) {
      PartitionImage image = topic.partitions().get(index);
      if (index < partitions.size()) {
        partitions.get(index).update(image, settings);
      } else {
        partitions.add(
            new Partition(
                newLog.apply(LogIds.of(topic, index), settings.log()), image, settings, tools));
      }
    }
    byId.put(topic.id(), partitions);
    byName.put(topic.name(), partitions);
  }

  private void remove(TopicImage topic) {
    List<Partition> partitions = byId.remove(topic.id());
    if (partitions != null) {
      byName.remove(topic.name());
      for (Partition partition : partitions) {
        partition.markDeleted();
        store.delete(partition.log());
        partition.failWaiters();
      }
    }
  }

  public @Nullable Partition get(String topic, int index) {
    return at(byName.get(topic), index);
  }

  public @Nullable Partition get(Uuid topicId, int index) {
    return at(byId.get(topicId), index);
  }

  /** Why {@link #get(Uuid, int)} found nothing. */
  public Errors whyMissing(Uuid topicId) {
    return byId.containsKey(topicId) ? Errors.UNKNOWN_TOPIC_OR_PARTITION : Errors.UNKNOWN_TOPIC_ID;
  }

  public List<Partition> all() {
    List<Partition> all = new ArrayList<>();
    byId.values().forEach(all::addAll);
    return all;
  }

  /** For a clean stop: moves every recovery point to the end of its log, side by side. */
  public void checkpointAll(WorkerPool pool, int parallelism) throws IOException {
    List<Log> logs = new ArrayList<>();
    for (Partition partition : all()) {
      Log log = partition.log();
      if (log.isOnline() && log.end().offset() > log.marks().recoveryPoint()) {
        logs.add(log);
      }
    }
    pool.forEach(logs, parallelism, Partitions::checkpoint);
    store.writeCheckpoints();
  }

  private static void checkpoint(Log log) {
    try {
      log.checkpoint();
    } catch (IOException e) {
      LoggerFactory.getLogger(Partitions.class)
          .warn(
              "Cannot checkpoint {}; the next start will recover it: {}",
              log.id().name(),
              e.toString());
    }
  }

  private static @Nullable Partition at(@Nullable List<Partition> topic, int index) {
    return topic == null || index < 0 || index >= topic.size() ? null : topic.get(index);
  }
}
