package dev.freshet.server.api.records;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ReplicationSettings;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.partition.Leadership;
import dev.freshet.server.partition.Partition;
import java.util.function.Supplier;

/** Which replica serves a consumer: the leader, or with a rack-aware selector one in its rack. */
final class ReadReplicas {
  private final Supplier<MetadataImage> image;
  private final int nodeId;
  private final boolean rackAware;

  ReadReplicas(Supplier<MetadataImage> image) {
    this.image = image;
    BrokerConfig config = image.get().brokerConfig();
    nodeId = config.nodeId();
    rackAware = config.get(ReplicationSettings.SELECTOR_CLASS).isPresent();
  }

  /**
   * Whether this replica serves a consumer. A follower that cannot sends it back to the leader,
   * since an offset that is out of range there would make it start over.
   */
  boolean serves(Partition partition, long offset, FetchTerms terms) {
    if (partition.role() == Partition.Role.LEADER
        || terms.replicaId() == FetchTerms.DEBUGGING_REPLICA_ID) {
      return true;
    }
    return partition.role() == Partition.Role.FOLLOWER
        && !terms.rack().isEmpty()
        && partition.image().isr().contains(nodeId)
        && offset >= partition.log().startOffset()
        && offset <= partition.log().end().offset();
  }

  /** The follower to which a leader sends a consumer, or -1. */
  int preferredFor(Partition partition, long offset, FetchTerms terms) {
    Leadership leadership = partition.leadership();
    if (!rackAware || leadership == null || terms.rack().isEmpty() || isIn(terms.rack(), nodeId)) {
      return -1;
    }
    for (int follower : leadership.followersHolding(offset)) {
      if (isIn(terms.rack(), follower)) {
        return follower;
      }
    }
    return -1;
  }

  private boolean isIn(String rack, int brokerId) {
    BrokerImage broker = image.get().broker(brokerId);
    return broker != null && broker.isLive() && rack.equals(broker.rack());
  }
}
