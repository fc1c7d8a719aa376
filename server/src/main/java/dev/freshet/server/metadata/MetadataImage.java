package dev.freshet.server.metadata;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.MetadataRecord.BrokerRegistered;
import dev.freshet.server.metadata.MetadataRecord.ConfigsSet;
import dev.freshet.server.metadata.MetadataRecord.ProducerIdsReserved;
import dev.freshet.server.metadata.MetadataRecord.TopicCreated;
import dev.freshet.server.metadata.MetadataRecord.TopicDeleted;
import java.util.ArrayList;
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
  final Topics topics;
  final SortedTree<Uuid, Uuid> deletedTopicIds;

  /** Of everything but topics, whose configs come and go with them. */
  final SortedTree<ConfigResource, ConfigsSet> configs;

  final long nextProducerId;

  MetadataImage(
      String clusterId,
      BrokerConfig brokerConfig,
      SortedTree<Integer, BrokerImage> brokers,
      Topics topics,
      SortedTree<Uuid, Uuid> deletedTopicIds,
      SortedTree<ConfigResource, ConfigsSet> configs,
      long nextProducerId) {
    this.clusterId = clusterId;
    this.brokerConfig = brokerConfig;
    this.brokers = brokers;
    this.topics = topics;
    this.deletedTopicIds = deletedTopicIds;
    this.configs = configs;
    this.nextProducerId = nextProducerId;
  }

  static MetadataImage empty(String clusterId, BrokerConfig config) {
    return new MetadataImage(
        clusterId,
        config,
        new SortedTree<>(),
        Topics.NONE,
        new SortedTree<>(),
        new SortedTree<>(),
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

  /** Every broker that has registered, by node id. */
  public List<BrokerImage> brokers() {
    return brokers.values();
  }

  public @Nullable BrokerImage broker(int nodeId) {
    return brokers.get(nodeId);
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

  /** The partitions of all topics together. */
  public int partitionCount() {
    return topics.partitionCount();
  }

  /** Lists the deleted topics whose folders may still exist. */
  public Set<Uuid> deletedTopicIds() {
    return Set.copyOf(deletedTopicIds.values());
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

  /** Lists the ids of the groups that have any config set, in order. */
  public List<String> configuredGroups() {
    List<String> groupIds = new ArrayList<>();
    for (ConfigsSet set : configs.values()) {
      if (set.resource().type() == ConfigResource.Type.GROUP) {
        groupIds.add(set.resource().name());
      }
    }
    return groupIds;
  }

  /** The records that build this image from nothing. */
  List<MetadataRecord> snapshot() {
    List<MetadataRecord> records = new ArrayList<>();
    // Brokers come before topics, or replaying them would raise leader epochs.
    for (BrokerImage broker : brokers()) {
      records.add(new BrokerRegistered(broker));
    }
    for (TopicImage topic : topics()) {
      records.add(new TopicCreated(topic));
    }
    for (Uuid id : deletedTopicIds.values()) {
      records.add(new TopicDeleted(id));
    }
    records.addAll(configs.values());
    records.add(new ProducerIdsReserved(nextProducerId));
    return records;
  }
}
