package dev.freshet.server.metadata;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.MetadataRecord.BrokerChanged;
import dev.freshet.server.metadata.MetadataRecord.BrokerRegistered;
import dev.freshet.server.metadata.MetadataRecord.ConfigsSet;
import dev.freshet.server.metadata.MetadataRecord.FoldersRemoved;
import dev.freshet.server.metadata.MetadataRecord.LevelSupported;
import dev.freshet.server.metadata.MetadataRecord.PartitionsChanged;
import dev.freshet.server.metadata.MetadataRecord.ProducerIdsReserved;
import dev.freshet.server.metadata.MetadataRecord.TopicCreated;
import dev.freshet.server.metadata.MetadataRecord.TopicDeleted;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** All the metadata at one moment. It never changes, so any thread may read it. */
public final class MetadataImage {
  private final String clusterId;
  private final BrokerConfig brokerConfig;
  final SortedTree<Integer, BrokerImage> brokers;
  final SortedTree<Integer, LevelSupported> levels;
  private final ScramTable scramUsers;
  final Topics topics;
  private final AccessImage access;
  final SortedTree<Uuid, Deletion> deletedTopicIds;

  /** Of everything but topics, whose configs come and go with them. */
  final SortedTree<ConfigResource, ConfigsSet> configs;

  final long nextProducerId;

  /** The {@link Footprint} of topics, without their replicas. */
  final long topicsBytes;

  /** That of all configs, ACLs, quotas and SCRAM credentials. */
  final long settingsBytes;

  MetadataImage(
      String clusterId,
      BrokerConfig brokerConfig,
      SortedTree<Integer, BrokerImage> brokers,
      SortedTree<Integer, LevelSupported> levels,
      ScramTable scramUsers,
      Topics topics,
      AccessImage access,
      SortedTree<Uuid, Deletion> deletedTopicIds,
      SortedTree<ConfigResource, ConfigsSet> configs,
      long nextProducerId,
      long topicsBytes,
      long settingsBytes) {
    this.clusterId = clusterId;
    this.brokerConfig = brokerConfig;
    this.brokers = brokers;
    this.levels = levels;
    this.scramUsers = scramUsers;
    this.topics = topics;
    this.access = access;
    this.deletedTopicIds = deletedTopicIds;
    this.configs = configs;
    this.nextProducerId = nextProducerId;
    this.topicsBytes = topicsBytes;
    this.settingsBytes = settingsBytes;
  }

  static MetadataImage empty(String clusterId, BrokerConfig config) {
    return new MetadataImage(
        clusterId,
        config,
        new SortedTree<>(),
        new SortedTree<>(),
        ScramTable.EMPTY,
        Topics.NONE,
        AccessImage.NONE,
        new SortedTree<>(),
        new SortedTree<>(),
        0,
        0,
        0);
  }

  public String clusterId() {
    return clusterId;
  }

  /**
   * This broker's config, with what has been set on it and on the cluster applied. It is the same
   * object from image to image until one of those changes.
   */
  public BrokerConfig brokerConfig() {
    return brokerConfig;
  }

  public ScramTable scramUsers() {
    return scramUsers;
  }

  /** Every broker that has registered, by node id. */
  public List<BrokerImage> brokers() {
    return brokers.values();
  }

  public @Nullable BrokerImage broker(int nodeId) {
    return brokers.get(nodeId);
  }

  /** The brokers that are not fenced, by node id. */
  public List<BrokerImage> liveBrokers() {
    List<BrokerImage> live = new ArrayList<>();
    for (BrokerImage broker : brokers()) {
      if (broker.isLive()) {
        live.add(broker);
      }
    }
    return live;
  }

  /** Whether a broker is registered and {@link BrokerImage#isActive}. */
  public boolean isActive(int nodeId) {
    BrokerImage broker = broker(nodeId);
    return broker != null && broker.isActive();
  }

  /** The {@link MetadataRecord#level} that a node has said it supports; -1 if it has not. */
  public int supportedLevel(int nodeId) {
    LevelSupported level = levels.get(nodeId);
    return level == null ? -1 : level.supportedLevel();
  }

  /**
   * How many replicas must be in sync for the high watermark to move: never more than the partition
   * has, apart from those still being added. It is the same on every node.
   */
  public int minInSyncReplicas(TopicImage topic, PartitionImage partition) {
    return SharedConfigs.minInSync(this, topic, partition);
  }

  /** Whether a broker has synced each write to a topic before it counted, since it registered. */
  public boolean syncedEveryWrite(BrokerImage broker, TopicImage topic) {
    return !broker.traits().syncedLess() && SharedConfigs.syncs(this, topic.configs(), broker);
  }

  public @Nullable TopicImage topic(String name) {
    return topics.byName().get(name);
  }

  public @Nullable TopicImage topic(Uuid id) {
    return topics.byId().get(id);
  }

  /** Lists every topic, by name. */
  public List<TopicImage> topics() {
    return topics.byName().values();
  }

  /** Lists topics by name, from the given name on and up to a limit. */
  public List<TopicImage> topicsFrom(String firstName, int limit) {
    return topics.byName().valuesFrom(firstName, limit);
  }

  /** The ACLs and client quotas. */
  public AccessImage access() {
    return access;
  }

  /** The partitions of all topics together. */
  public int partitionCount() {
    return topics.partitionCount();
  }

  /** Lists the deleted topics whose folders may still exist. */
  public Set<Uuid> deletedTopicIds() {
    Set<Uuid> ids = new LinkedHashSet<>();
    for (Deletion deletion : deletedTopicIds.values()) {
      ids.add(deletion.topicId());
    }
    return ids;
  }

  /** What has been set on a resource itself; empty if nothing has, or if it does not exist. */
  public Map<String, String> configs(ConfigResource resource) {
    if (resource.type() == ConfigResource.Type.TOPIC) {
      TopicImage topic = topic(resource.name());
      return topic == null ? Map.of() : topic.configs();
    }
    ConfigsSet set = configs.get(resource);
    return set == null ? Map.of() : set.configs();
  }

  /** The names of the resources of a type, other than topics, that have any config, in order. */
  public List<String> configured(ConfigResource.Type type) {
    List<String> names = new ArrayList<>();
    for (ConfigsSet set : configs.values()) {
      if (set.resource().type() == type) {
        names.add(set.resource().name());
      }
    }
    return names;
  }

  long heapBytes() {
    return topicsBytes + topics.replicasBytes() + settingsBytes;
  }

  /** The records that build this image from nothing. */
  List<MetadataRecord> snapshot() {
    List<MetadataRecord> records = new ArrayList<>();
    // Brokers come before topics, or replaying them would raise leader epochs.
    for (BrokerImage broker : brokers()) {
      records.add(
          broker.epoch() == 0 && broker.isActive()
              ? new BrokerRegistered(broker)
              : new BrokerChanged(broker));
    }
    records.addAll(levels.values());
    access.addSnapshotTo(records);
    records.addAll(scramUsers.snapshot());
    for (TopicImage topic : topics()) {
      records.add(new TopicCreated(topic));
      Map<Integer, PartitionImage> unusual = new HashMap<>();
      for (int index = 0; index < topic.partitions().size(); index++) {
        if (!topic.partitions().get(index).isPlain()) {
          unusual.put(index, topic.partitions().get(index));
        }
      }
      if (!unusual.isEmpty()) {
        records.add(new PartitionsChanged(topic.id(), unusual));
      }
    }
    for (Deletion deletion : deletedTopicIds.values()) {
      records.add(new TopicDeleted(deletion.topicId()));
      for (int nodeId : deletion.clearedBy()) {
        records.add(new FoldersRemoved(deletion.topicId(), nodeId));
      }
    }
    records.addAll(configs.values());
    records.add(new ProducerIdsReserved(nextProducerId));
    return records;
  }
}
