package dev.freshet.server.metadata;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** One change to the metadata. {@link RecordCodec} stores it; {@link ImageDraft} applies it. */
sealed interface MetadataRecord {
  /** A broker has started. Every partition that it leads enters a new leader epoch. */
  record BrokerRegistered(BrokerImage broker) implements MetadataRecord {}

  record TopicCreated(TopicImage topic) implements MetadataRecord {}

  record PartitionsAdded(Uuid topicId, List<PartitionImage> partitions) implements MetadataRecord {}

  /** The topic is gone, if it was there, and its folders may be deleted. */
  record TopicDeleted(Uuid topicId) implements MetadataRecord {}

  /** The folders of a deleted topic are gone. */
  record DeletionForgotten(Uuid topicId) implements MetadataRecord {}

  /** Replaces all the configs of a resource. */
  record ConfigsSet(ConfigResource resource, Map<String, String> configs)
      implements MetadataRecord {}

  /** Every producer id below this one may be in use. */
  record ProducerIdsReserved(long nextProducerId) implements MetadataRecord {}
}
