package dev.freshet.server.metadata;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.GroupCoordinatorSettings;
import dev.freshet.server.config.ShareGroupSettings;
import dev.freshet.server.config.TransactionSettings;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;

/**
 * How the coordinators' topics are created. They ask for no more replicas than there are brokers.
 */
public final class InternalTopics {
  private InternalTopics() {}

  /** The topics as they would be created in a cluster of so many brokers. */
  public static List<NewTopic> plans(BrokerConfig config, int brokerCount) {
    return List.of(
        offsets(config, brokerCount),
        transactions(config, brokerCount),
        shareStates(config, brokerCount));
  }

  static NewTopic plan(String name, BrokerConfig config, int brokerCount) throws Refusal {
    return switch (name) {
      case TopicNames.CONSUMER_OFFSETS -> offsets(config, brokerCount);
      case TopicNames.TRANSACTION_STATE -> transactions(config, brokerCount);
      case TopicNames.SHARE_GROUP_STATE -> shareStates(config, brokerCount);
      default ->
          throw new Refusal(
              Errors.UNKNOWN_TOPIC_OR_PARTITION, "Freshet has no internal topic '" + name + "'.");
    };
  }

  private static NewTopic offsets(BrokerConfig config, int brokerCount) {
    return new NewTopic(
        TopicNames.CONSUMER_OFFSETS,
        config.get(GroupCoordinatorSettings.OFFSETS_TOPIC_NUM_PARTITIONS),
        Math.min(
            config.get(GroupCoordinatorSettings.OFFSETS_TOPIC_REPLICATION_FACTOR), brokerCount),
        List.of(),
        Map.of(
            "cleanup.policy", "compact",
            "compression.type", "producer",
            "segment.bytes",
                config.get(GroupCoordinatorSettings.OFFSETS_TOPIC_SEGMENT_BYTES).toString()));
  }

  private static NewTopic transactions(BrokerConfig config, int brokerCount) {
    int replicas =
        Math.min(config.get(TransactionSettings.TRANSACTION_LOG_REPLICATION_FACTOR), brokerCount);
    int minInSync = Math.min(config.get(TransactionSettings.TRANSACTION_LOG_MIN_ISR), replicas);
    return new NewTopic(
        TopicNames.TRANSACTION_STATE,
        config.get(TransactionSettings.TRANSACTION_LOG_NUM_PARTITIONS),
        replicas,
        List.of(),
        Map.of(
            "cleanup.policy", "compact",
            "compression.type", "uncompressed",
            "min.insync.replicas", Integer.toString(minInSync),
            "segment.bytes",
                config.get(TransactionSettings.TRANSACTION_LOG_SEGMENT_BYTES).toString(),
            "unclean.leader.election.enable", "false"));
  }

  /** Its coordinator moves the start of each log, which is all that may remove records. */
  private static NewTopic shareStates(BrokerConfig config, int brokerCount) {
    int replicas = Math.min(config.get(ShareGroupSettings.STATE_REPLICATION_FACTOR), brokerCount);
    int minInSync = Math.min(config.get(ShareGroupSettings.STATE_MIN_ISR), replicas);
    return new NewTopic(
        TopicNames.SHARE_GROUP_STATE,
        config.get(ShareGroupSettings.STATE_NUM_PARTITIONS),
        replicas,
        List.of(),
        Map.of(
            "cleanup.policy", "delete",
            "compression.type", "producer",
            "min.insync.replicas", Integer.toString(minInSync),
            "segment.bytes", config.get(ShareGroupSettings.STATE_SEGMENT_BYTES).toString(),
            "retention.ms", "-1",
            "retention.bytes", "-1"));
  }
}
