package dev.freshet.server.metadata;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.MetadataRecord.AccessRecord;
import dev.freshet.server.metadata.MetadataRecord.BrokerChanged;
import dev.freshet.server.metadata.MetadataRecord.BrokerRegistered;
import dev.freshet.server.metadata.MetadataRecord.ConfigsSet;
import dev.freshet.server.metadata.MetadataRecord.DeletionForgotten;
import dev.freshet.server.metadata.MetadataRecord.FoldersRemoved;
import dev.freshet.server.metadata.MetadataRecord.LevelSupported;
import dev.freshet.server.metadata.MetadataRecord.NodeRemoved;
import dev.freshet.server.metadata.MetadataRecord.PartitionsAdded;
import dev.freshet.server.metadata.MetadataRecord.PartitionsChanged;
import dev.freshet.server.metadata.MetadataRecord.ProducerIdsReserved;
import dev.freshet.server.metadata.MetadataRecord.TopicCreated;
import dev.freshet.server.metadata.MetadataRecord.TopicDeleted;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The next image, while records are applied to it. This is the only place that gives records their
 * meaning, live and in replay alike. One thread uses a draft; the image it began from stays as is.
 */
final class ImageDraft {
  private final MetadataImage base;
  private final Map<Uuid, TopicImage> changed = new LinkedHashMap<>();
  private final List<TopicImage> deleted = new ArrayList<>();
  private SortedTree<Integer, BrokerImage> brokers;
  private ScramTable scramUsers;
  private Topics topics;
  private AccessImage access;
  private SortedTree<Integer, LevelSupported> levels;
  private SortedTree<Uuid, Deletion> deletedTopicIds;
  private SortedTree<ConfigResource, ConfigsSet> configs;
  private long nextProducerId;
  private long topicsBytes;
  private long settingsBytes;
  private boolean brokerConfigChanged;
  private long partitionsRevisited;

  ImageDraft(MetadataImage base) {
    this.base = base;
    brokers = base.brokers;
    levels = base.levels;
    scramUsers = base.scramUsers();
    topics = base.topics;
    access = base.access();
    deletedTopicIds = base.deletedTopicIds;
    configs = base.configs;
    nextProducerId = base.nextProducerId;
    topicsBytes = base.topicsBytes;
    settingsBytes = base.settingsBytes;
  }

  void apply(MetadataRecord record) {
    if (record instanceof BrokerRegistered registered) {
      register(registered.broker());
    } else if (record instanceof BrokerChanged change) {
      brokers = brokers.with(change.broker().nodeId(), change.broker());
    } else if (record instanceof LevelSupported level) {
      levels = levels.with(level.nodeId(), level);
    } else if (record instanceof NodeRemoved removed) {
      brokers = brokers.without(removed.nodeId());
      levels = levels.without(removed.nodeId());
    } else if (record instanceof MetadataRecord.ScramRecord scram) {
      settingsBytes += scramUsers.growthBytes(scram);
      scramUsers = scramUsers.with(scram);
    } else if (record instanceof TopicCreated created) {
      put(created.topic());
    } else if (record instanceof PartitionsAdded added) {
      TopicImage topic = requireNonNull(topics.byId().get(added.topicId()));
      List<PartitionImage> partitions = new ArrayList<>(topic.partitions());
      partitions.addAll(added.partitions());
      put(topic.withPartitions(partitions));
    } else if (record instanceof PartitionsChanged change) {
      TopicImage topic = requireNonNull(topics.byId().get(change.topicId()));
      List<PartitionImage> partitions = new ArrayList<>(topic.partitions());
      change.partitions().forEach(partitions::set);
      put(topic.withPartitions(partitions));
    } else if (record instanceof FoldersRemoved removed) {
      Deletion deletion = requireNonNull(deletedTopicIds.get(removed.topicId()));
      deletedTopicIds =
          deletedTopicIds.with(removed.topicId(), deletion.alsoClearedBy(removed.nodeId()));
    } else if (record instanceof TopicDeleted deletion) {
      delete(deletion.topicId());
    } else if (record instanceof DeletionForgotten forgotten) {
      forget(forgotten.topicId());
    } else if (record instanceof AccessRecord change) {
      settingsBytes += access.growthBytes(change);
      access = access.with(change);
    } else if (record instanceof ConfigsSet set) {
      setConfigs(set.resource(), Map.copyOf(set.configs()));
    } else {
      nextProducerId = ((ProducerIdsReserved) record).nextProducerId();
    }
  }

  private void register(BrokerImage broker) {
    brokers = brokers.with(broker.nodeId(), broker);
    for (TopicImage topic : topics.byName().values()) {
      List<PartitionImage> partitions = new ArrayList<>(topic.partitions().size());
      boolean leadsAny = false;
      for (PartitionImage partition : topic.partitions()) {
        boolean leads = partition.leader() == broker.nodeId();
        partitions.add(leads ? partition.inNextLeaderEpoch() : partition);
        leadsAny |= leads;
      }
      if (leadsAny) {
        put(topic.withPartitions(partitions));
      }
    }
    partitionsRevisited += topics.partitionCount();
  }

  private void put(TopicImage topic) {
    weigh(topics.byId().get(topic.id()), -1);
    weigh(topic, 1);
    topics = topics.with(topic);
    changed.put(topic.id(), topic);
  }

  private void delete(Uuid id) {
    TopicImage topic = topics.byId().get(id);
    if (topic != null) {
      weigh(topic, -1);
      topics = topics.without(topic);
      changed.remove(id);
      deleted.add(topic);
    }
    topicsBytes += deletedTopicIds.get(id) == null ? Footprint.DELETION_BYTES : 0;
    deletedTopicIds = deletedTopicIds.with(id, new Deletion(id, List.of()));
  }

  private void forget(Uuid id) {
    topicsBytes -= deletedTopicIds.get(id) == null ? 0 : Footprint.DELETION_BYTES;
    deletedTopicIds = deletedTopicIds.without(id);
  }

  private void weigh(@Nullable TopicImage topic, int sign) {
    if (topic != null) {
      topicsBytes += sign * Footprint.ofTopic(topic);
      settingsBytes += sign * Footprint.ofConfigs(topic.name(), topic.configs());
    }
  }

  private void setConfigs(ConfigResource resource, Map<String, String> next) {
    if (resource.type() == ConfigResource.Type.TOPIC) {
      TopicImage topic = requireNonNull(topics.byName().get(resource.name()));
      put(new TopicImage(topic.name(), topic.id(), topic.partitions(), next));
      return;
    }
    settingsBytes +=
        Footprint.ofConfigs(resource.name(), next)
            - Footprint.ofConfigs(resource.name(), configsOf(resource));
    configs =
        next.isEmpty()
            ? configs.without(resource)
            : configs.with(resource, new ConfigsSet(resource, next));
    brokerConfigChanged |=
        resource.type() == ConfigResource.Type.BROKER || resource.equals(ConfigResource.CLUSTER);
  }

  /** The topics so far, for a decision that builds on the ones before it. */
  Topics topics() {
    return topics;
  }

  /** The heap that topics take on the broker that has the most replicas. */
  long topicsBytes() {
    return topicsBytes + topics.replicasBytes();
  }

  long settingsBytes() {
    return settingsBytes;
  }

  List<TopicImage> changedTopics() {
    return List.copyOf(changed.values());
  }

  List<TopicImage> deletedTopics() {
    return List.copyOf(deleted);
  }

  /** The work that applying took beyond what the size of the records tells. */
  long partitionsRevisited() {
    return partitionsRevisited;
  }

  MetadataImage image() {
    BrokerConfig config = base.brokerConfig();
    if (brokerConfigChanged) {
      ConfigResource self = ConfigResource.broker(config.nodeId());
      config = config.withOverrides(configsOf(ConfigResource.CLUSTER), configsOf(self));
    }
    return new MetadataImage(
        base.clusterId(),
        config,
        brokers,
        levels,
        scramUsers,
        topics,
        access,
        deletedTopicIds,
        configs,
        nextProducerId,
        topicsBytes,
        settingsBytes);
  }

  private Map<String, String> configsOf(ConfigResource resource) {
    ConfigsSet set = configs.get(resource);
    return set == null ? Map.of() : set.configs();
  }
}
