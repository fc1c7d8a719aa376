package dev.freshet.server.api.records;

import dev.freshet.server.api.Peer;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Where a client that came to the wrong broker, or with an old epoch, finds a partition's leader.
 */
public record LeaderHint(int leaderId, int leaderEpoch, Endpoint endpoint, @Nullable String rack) {
  /** Null if the error is not of that kind, or if there is no leader to name. */
  public static @Nullable LeaderHint after(
      short errorCode, MetadataImage image, String topicName, Uuid topicId, int index, Peer peer) {
    if (errorCode != Errors.NOT_LEADER_OR_FOLLOWER.code()
        && errorCode != Errors.FENCED_LEADER_EPOCH.code()) {
      return null;
    }
    TopicImage topic = topicName.isEmpty() ? image.topic(topicId) : image.topic(topicName);
    if (topic == null || index < 0 || index >= topic.partitions().size()) {
      return null;
    }
    PartitionImage partition = topic.partitions().get(index);
    BrokerImage leader = image.broker(partition.leader());
    Endpoint endpoint = leader == null ? null : leader.endpoints().get(peer.listenerName());
    return leader == null || endpoint == null
        ? null
        : new LeaderHint(partition.leader(), partition.leaderEpoch(), endpoint, leader.rack());
  }
}
