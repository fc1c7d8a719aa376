package dev.freshet.server.metadata;

import dev.freshet.server.security.acl.Acl;
import dev.freshet.server.security.sasl.ScramCredential;
import dev.freshet.server.security.sasl.ScramMechanism;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** One change to the metadata. {@link RecordCodec} stores it; {@link ImageDraft} applies it. */
public sealed interface MetadataRecord {
  /** The highest {@link #level} that this Freshet can read. */
  int SUPPORTED_LEVEL = 2;

  /**
   * What every node must support before this record is written. A release that adds a record, or a
   * version of one, gives it the next level.
   */
  default int level() {
    return 1;
  }

  /** A single node has started. Every partition that it leads enters a new leader epoch. */
  record BrokerRegistered(BrokerImage broker) implements MetadataRecord {}

  /** A broker of a cluster has registered, or stands differently. */
  record BrokerChanged(BrokerImage broker) implements MetadataRecord {}

  /** A node says which records it can read. */
  record LevelSupported(int nodeId, int supportedLevel) implements MetadataRecord {
    @Override
    public int level() {
      return 0;
    }
  }

  /** A node has left the cluster for good. */
  record NodeRemoved(int nodeId) implements MetadataRecord {}

  record TopicCreated(TopicImage topic) implements MetadataRecord {}

  record PartitionsAdded(Uuid topicId, List<PartitionImage> partitions) implements MetadataRecord {}

  /** Replaces some partitions of a topic, by index. */
  record PartitionsChanged(Uuid topicId, Map<Integer, PartitionImage> partitions)
      implements MetadataRecord {}

  /** The topic is gone, if it was there, and its folders may be deleted. */
  record TopicDeleted(Uuid topicId) implements MetadataRecord {}

  /** One broker's folders of a deleted topic are gone. */
  record FoldersRemoved(Uuid topicId, int nodeId) implements MetadataRecord {}

  /** All folders of a deleted topic are gone. */
  record DeletionForgotten(Uuid topicId) implements MetadataRecord {}

  /** Replaces all the configs of a resource. */
  record ConfigsSet(ConfigResource resource, Map<String, String> configs)
      implements MetadataRecord {
    @Override
    public int level() {
      return resource.type() == ConfigResource.Type.CLIENT_METRICS ? 2 : 1;
    }
  }

  /** A change to the {@link AccessImage}. */
  sealed interface AccessRecord extends MetadataRecord {}

  record AclAdded(Acl acl) implements AccessRecord {}

  record AclRemoved(Acl acl) implements AccessRecord {}

  /** Replaces all the quotas of an entity. */
  record QuotasSet(QuotaEntity entity, Map<String, Double> quotas) implements AccessRecord {}

  /** A change to the {@link ScramTable}. */
  sealed interface ScramRecord extends MetadataRecord {}

  record ScramCredentialSet(ScramCredential credential) implements ScramRecord {}

  record ScramCredentialRemoved(String user, ScramMechanism mechanism) implements ScramRecord {}

  /** Written once, with the cluster's first credential. */
  record ScramDecoyKeySet(String key) implements ScramRecord {}

  /** Every producer id below this one may be in use. */
  record ProducerIdsReserved(long nextProducerId) implements MetadataRecord {}
}
