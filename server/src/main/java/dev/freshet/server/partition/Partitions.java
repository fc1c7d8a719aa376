package dev.freshet.server.partition;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.controls.Position;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.ConfigResource;
import dev.freshet.server.metadata.LogPositions;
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
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The replicas of this broker, kept in step with the metadata. Only the controller's executor
 * changes which there are, once {@link #recover} is done; any thread may look one up.
 */
public final class Partitions implements MetadataListener, LogPositions {
  /** A topic, with null for each partition of which this broker has no replica. */
  private record Topic(
      TopicImage image,
      BrokerConfig config,
      PartitionSettings settings,
      List<@Nullable Replica> replicas) {}

  private final LogStore store;
  private final PartitionTools tools;
  private final Map<String, Topic> byName = new ConcurrentHashMap<>();
  private final Map<Uuid, Topic> byId = new ConcurrentHashMap<>();
  private volatile long brokerEpoch = -1;
  private volatile Consumer<Partition> onFollowing = partition -> {};
  private volatile boolean hasLeftOvers;
  private volatile @Nullable Losses losses;
  private @Nullable BrokerConfig appliedConfig;
  private List<Object> appliedDefaults = List.of();
  private boolean registered;

  public Partitions(LogStore store, PartitionTools tools) {
    this.store = store;
    this.tools = tools;
  }

  /** Whether the logs have too little memory left to take on new producers for now. */
  public boolean isCrowdedWithProducers() {
    return store.producerBudget().isCrowded(tools.clock().wallMs());
  }

  /** Opens the log of every replica, side by side, and waits for them. */
  public void recover(MetadataImage image, WorkerPool pool, int parallelism)
      throws FolderException {
    Set<LogId> live = LogIds.liveIn(image);
    store.reconcile(live, LogIds.deletedIn(image));
    hasLeftOvers = image.brokerConfig().cluster().isClustered();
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
    registered = !image.brokerConfig().cluster().isClustered();
    for (TopicImage topic : image.topics()) {
      apply(topic, image, true, (id, config) -> requireNonNull(logs.get(id)));
    }
  }

  /**
   * In a cluster, after {@link #recover}: names the logs that have lost committed records. Replicas
   * are idle until this becomes a listener, and the controller must know of these by then.
   */
  public List<LogId> findLosses() {
    var found = new Losses(store, all(), tools.syncPool());
    losses = found;
    return found.ids();
  }

  /**
   * In a cluster, before the broker registers. Its replicas stay idle until the metadata shows that
   * epoch: only then has the controller judged whether their logs can still be trusted.
   *
   * @param onFollowing gets each partition that begins to follow, and must not block
   */
  public void joinCluster(long brokerEpoch, Consumer<Partition> onFollowing) {
    this.brokerEpoch = brokerEpoch;
    this.onFollowing = onFollowing;
  }

  private boolean isRegisteredIn(MetadataImage image) {
    BrokerImage own = image.broker(image.brokerConfig().nodeId());
    return !image.brokerConfig().cluster().isClustered()
        || (own != null && own.epoch() == brokerEpoch);
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // The config keeps its identity until it changes.
  public void onChange(MetadataImage next, List<TopicImage> changed, List<TopicImage> deleted) {
    for (TopicImage topic : deleted) {
      remove(topic);
    }
    if (appliedConfig == null) {
      // A cluster's metadata moves on during recovery, and a first call names no deletions.
      for (Topic topic : List.copyOf(byId.values())) {
        if (next.topic(topic.image().id()) == null) {
          remove(topic.image());
        }
      }
    }
    List<Object> defaults = defaultsOfBrokers(next);
    boolean all =
        next.brokerConfig() != appliedConfig
            || !defaults.equals(appliedDefaults)
            || registered != isRegisteredIn(next);
    appliedConfig = next.brokerConfig();
    appliedDefaults = defaults;
    registered = isRegisteredIn(next);
    for (TopicImage topic : all ? next.topics() : changed) {
      apply(topic, next, all, store::create);
    }
  }

  /**
   * What each broker has for {@code min.insync.replicas} counts for the partitions that it holds.
   */
  private static List<Object> defaultsOfBrokers(MetadataImage image) {
    List<Object> defaults = new ArrayList<>();
    for (BrokerImage broker : image.brokers()) {
      defaults.add(broker.traits().minInSyncReplicas());
      defaults.add(image.configs(ConfigResource.broker(broker.nodeId())));
    }
    return defaults;
  }

  @SuppressWarnings("ReferenceEquality") // What is unchanged keeps its identity.
  private void apply(
      TopicImage topic,
      MetadataImage image,
      boolean all,
      BiFunction<LogId, LogConfig, Log> newLog) {
    BrokerConfig config = image.brokerConfig();
    Topic before = byId.get(topic.id());
    boolean sameSettings =
        before != null
            && before.config() == config
            && before.image().configs().equals(topic.configs());
    PartitionSettings settings =
        before != null && sameSettings ? before.settings() : PartitionSettings.of(topic, config);
    List<@Nullable Replica> replicas = new ArrayList<>(topic.partitions().size());
    List<Partition> following = new ArrayList<>(0);
    for (PartitionImage partition : topic.partitions()) {
      int index = replicas.size();
      Replica replica = at(before, index);
      if (!partition.replicas().contains(config.nodeId())) {
        discard(replica, Errors.NOT_LEADER_OR_FOLLOWER);
        replica = null;
      } else if (replica == null
          || all
          || !sameSettings
          || replica.current().image() != partition) {
        Partition.Role role = roleIn(partition, config.nodeId());
        if (replica != null
            && losses != null
            && losses.isToBeCopiedAnew(replica.current().log(), role)) {
          discard(replica, Errors.NOT_LEADER_OR_FOLLOWER);
          replica = null;
        }
        if (replica == null) {
          Log log = newLog.apply(LogIds.of(topic, index), settings.log());
          replica = new Replica(config.nodeId(), log, partition, settings, tools);
        }
        int minInSync = settings.log().replicated() ? image.minInSyncReplicas(topic, partition) : 1;
        Partition begun = replica.update(role, partition, settings, minInSync);
        if (begun != null && begun.role() == Partition.Role.FOLLOWER) {
          following.add(begun);
        }
      }
      replicas.add(replica);
    }
    var next = new Topic(topic, config, settings, replicas);
    byId.put(topic.id(), next);
    byName.put(topic.name(), next);
    following.forEach(onFollowing);
  }

  private Partition.Role roleIn(PartitionImage partition, int nodeId) {
    if (!registered || partition.leader() < 0) {
      return Partition.Role.IDLE;
    }
    return partition.leader() == nodeId ? Partition.Role.LEADER : Partition.Role.FOLLOWER;
  }

  private void remove(TopicImage image) {
    Topic topic = byId.remove(image.id());
    if (topic != null) {
      byName.remove(image.name());
      for (Replica replica : topic.replicas()) {
        discard(replica, Errors.UNKNOWN_TOPIC_OR_PARTITION);
      }
    }
  }

  private void discard(@Nullable Replica replica, Errors reason) {
    if (replica != null) {
      store.delete(replica.remove(reason));
      hasLeftOvers = true;
    }
  }

  /** Whether any log was discarded since the last call, so that there may be files to remove. */
  boolean takeLeftOvers() {
    boolean had = hasLeftOvers;
    hasLeftOvers = false;
    return had;
  }

  /** Cuts a follower's log before an offset, blocking. A new partition follows in its place. */
  public void truncate(Partition follower, long offset) {
    replaceLog(follower, log -> store.truncate(log, offset, tools.clock().wallMs()));
  }

  /** As {@link #truncate}, leaving an empty log that starts at an offset. */
  public void restartAt(Partition follower, long offset) {
    replaceLog(follower, log -> store.restartAt(log, offset));
  }

  private void replaceLog(Partition follower, UnaryOperator<Log> change) {
    LogId id = follower.log().id();
    Replica replica = at(byName.get(id.topic()), id.partition());
    Partition next = replica == null ? null : replica.replaceLog(follower, change);
    if (next != null) {
      onFollowing.accept(next);
    }
  }

  /** A partition that this broker leads. */
  public @Nullable Partition get(String topic, int index) {
    return ifLed(replica(topic, index));
  }

  /** A partition that this broker leads. */
  public @Nullable Partition get(Uuid topicId, int index) {
    return ifLed(replica(topicId, index));
  }

  /** This broker's replica of a partition, in whatever role. */
  public @Nullable Partition replica(String topic, int index) {
    return currentOf(at(byName.get(topic), index));
  }

  /** This broker's replica of a partition, in whatever role. */
  public @Nullable Partition replica(Uuid topicId, int index) {
    return currentOf(at(byId.get(topicId), index));
  }

  /** Why {@link #get(String, int)} found nothing. */
  public Errors whyMissing(String topic, int index) {
    return imageOf(topic, index) == null
        ? Errors.UNKNOWN_TOPIC_OR_PARTITION
        : Errors.NOT_LEADER_OR_FOLLOWER;
  }

  /** Why {@link #get(Uuid, int)} found nothing. */
  public Errors whyMissing(Uuid topicId, int index) {
    Topic topic = byId.get(topicId);
    return topic == null ? Errors.UNKNOWN_TOPIC_ID : whyMissing(topic.image().name(), index);
  }

  private @Nullable PartitionImage imageOf(String name, int index) {
    Topic topic = byName.get(name);
    return topic == null || index < 0 || index >= topic.replicas().size()
        ? null
        : topic.image().partitions().get(index);
  }

  @Override
  public @Nullable Position of(Uuid topicId, int index) {
    Partition partition = replica(topicId, index);
    Log log = partition == null ? null : partition.log();
    return log == null || !log.isOnline()
        ? null
        : new Position(
            log.epochs().latest(), log.end().offset(), losses == null || !losses.hasHoles(log));
  }

  /** Every replica of this broker. */
  public List<Partition> all() {
    List<Partition> all = new ArrayList<>();
    for (Topic topic : byName.values()) {
      for (Replica replica : topic.replicas()) {
        if (replica != null) {
          all.add(replica.current());
        }
      }
    }
    return all;
  }

  /** Makes the start offsets of all logs durable, blocking. */
  public void storeMarks() throws IOException {
    store.writeCheckpoints();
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
    storeMarks();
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

  private static @Nullable Replica at(@Nullable Topic topic, int index) {
    return topic == null || index < 0 || index >= topic.replicas().size()
        ? null
        : topic.replicas().get(index);
  }

  private static @Nullable Partition currentOf(@Nullable Replica replica) {
    return replica == null ? null : replica.current();
  }

  private static @Nullable Partition ifLed(@Nullable Partition partition) {
    return partition != null && partition.role() == Partition.Role.LEADER ? partition : null;
  }
}
