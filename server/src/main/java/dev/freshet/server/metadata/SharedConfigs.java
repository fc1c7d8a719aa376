package dev.freshet.server.metadata;

import java.util.Map;

/**
 * The topic configs on which all nodes must agree. Their files may differ, so these follow from the
 * log alone: from stored configs, and from the defaults that brokers registered with.
 */
final class SharedConfigs {
  static final String MIN_IN_SYNC = "min.insync.replicas";
  static final String FLUSH = "flush.messages";
  static final String BROKER_FLUSH = "log.flush.interval.messages";

  private SharedConfigs() {}

  /** Where the replicas' brokers have different defaults, the highest holds. */
  static int minInSync(MetadataImage image, TopicImage topic, PartitionImage partition) {
    int filled = partition.replicas().size() - partition.adding().size();
    if (filled <= 1) {
      return 1;
    }
    String own = topic.configs().get(MIN_IN_SYNC);
    long wanted = own == null ? 1 : number(own);
    for (int i = 0; own == null && i < partition.replicas().size(); i++) {
      BrokerImage broker = image.broker(partition.replicas().get(i));
      if (broker != null) {
        int inFile = broker.traits().minInSyncReplicas();
        wanted = Math.max(wanted, ofBroker(image, broker, MIN_IN_SYNC, inFile));
      }
    }
    return (int) Math.min(wanted, filled);
  }

  static boolean syncs(MetadataImage image, Map<String, String> topicConfigs, BrokerImage broker) {
    String own = topicConfigs.get(FLUSH);
    long inFile = broker.traits().flushMessages();
    return (own != null ? number(own) : ofBroker(image, broker, BROKER_FLUSH, inFile)) == 1;
  }

  private static long ofBroker(MetadataImage image, BrokerImage broker, String key, long inFile) {
    String stored = image.configs(ConfigResource.broker(broker.nodeId())).get(key);
    if (stored == null) {
      stored = image.configs(ConfigResource.CLUSTER).get(key);
    }
    return stored == null ? inFile : number(stored);
  }

  private static long number(String validated) {
    return Long.parseLong(validated.strip());
  }
}
