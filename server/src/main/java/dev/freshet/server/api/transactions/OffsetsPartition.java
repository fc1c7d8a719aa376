package dev.freshet.server.api.transactions;

import dev.freshet.server.config.GroupCoordinatorSettings;
import dev.freshet.server.coordinator.Coordinator;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.PartitionRef;

/** Finds where a group's offsets are, which is the partition that joins a transaction for them. */
final class OffsetsPartition {
  private OffsetsPartition() {}

  /** Producers ask before they look for the group's coordinator, so the topic may not exist yet. */
  static PartitionRef of(String groupId, MetadataImage image) {
    TopicImage topic = image.topic(TopicNames.CONSUMER_OFFSETS);
    int count =
        topic == null
            ? image.brokerConfig().get(GroupCoordinatorSettings.OFFSETS_TOPIC_NUM_PARTITIONS)
            : topic.partitions().size();
    return new PartitionRef(TopicNames.CONSUMER_OFFSETS, Coordinator.partitionFor(groupId, count));
  }
}
