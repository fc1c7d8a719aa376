package dev.freshet.server.metadata;

import dev.freshet.server.config.ConfigException;
import dev.freshet.server.config.TopicSettings;
import dev.freshet.server.metadata.MetadataRecord.BrokerChanged;
import dev.freshet.server.metadata.MetadataRecord.ConfigsSet;
import dev.freshet.server.metadata.MetadataRecord.PartitionsChanged;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Decides on changes to configs, and on what they mean for the trust in replicas. */
final class ConfigRules {
  private ConfigRules() {}

  static Map<String, String> edit(Decision decision, ConfigResource resource, ConfigEdit edit)
      throws Refusal {
    boolean ofTopic = resource.type() == ConfigResource.Type.TOPIC;
    Map<String, String> current =
        ofTopic
            ? TopicRules.named(decision, resource.name()).configs()
            : decision.before().configs(resource);
    Map<String, String> next;
    try {
      next = Map.copyOf(edit.apply(current));
      if (ofTopic) {
        TopicSettings.validate(next);
      }
    } catch (ConfigException e) {
      throw Refusal.of(e);
    }
    if (!next.equals(current)) {
      decision.addIfItFits(new ConfigsSet(resource, next));
      if (differ(current, next, SharedConfigs.MIN_IN_SYNC)) {
        List<TopicImage> topics =
            ofTopic
                ? List.of(TopicRules.named(decision, resource.name()))
                : decision.soFar().topics();
        dropStaleEligible(decision, topics);
      }
      if (differ(current, next, ofTopic ? SharedConfigs.FLUSH : SharedConfigs.BROKER_FLUSH)) {
        rememberLaxSyncing(decision, resource);
      }
    }
    return next;
  }

  private static boolean differ(Map<String, String> one, Map<String, String> other, String key) {
    return !Objects.equals(one.get(key), other.get(key));
  }

  /** Where enough are now in sync the high watermark moves, and leaves the others behind. */
  private static void dropStaleEligible(Decision decision, List<TopicImage> topics) {
    MetadataImage image = decision.soFar();
    for (TopicImage topic : topics) {
      Map<Integer, PartitionImage> changed = new HashMap<>();
      for (int index = 0; index < topic.partitions().size(); index++) {
        PartitionImage partition = topic.partitions().get(index);
        if (!(partition.eligible().isEmpty() && partition.lastKnownEligible().isEmpty())
            && partition.isr().size() >= image.minInSyncReplicas(topic, partition)) {
          changed.put(index, partition.withNoneEligible());
        }
      }
      if (!changed.isEmpty()) {
        decision.add(new PartitionsChanged(topic.id(), changed));
      }
    }
  }

  /** A topic that syncs from now on may still have lost records on a broker that is down. */
  private static void rememberLaxSyncing(Decision decision, ConfigResource resource) {
    MetadataImage before = decision.before();
    TopicImage topic =
        resource.type() == ConfigResource.Type.TOPIC ? before.topic(resource.name()) : null;
    Map<String, String> topicConfigs = topic == null ? Map.of() : topic.configs();
    for (BrokerImage broker : before.brokers()) {
      if (!broker.traits().syncedLess() && !SharedConfigs.syncs(before, topicConfigs, broker)) {
        decision.add(new BrokerChanged(broker.havingSyncedLess()));
      }
    }
  }
}
