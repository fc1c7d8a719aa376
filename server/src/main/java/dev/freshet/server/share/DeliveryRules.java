package dev.freshet.server.share;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ShareDeliverySettings;
import dev.freshet.server.metadata.ConfigResource;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogEnd;
import java.util.Map;

/**
 * The configs in force for one share group.
 *
 * @param offsetReset its {@code share.auto.offset.reset}
 * @param deadLetterTopic empty if it has none
 */
public record DeliveryRules(
    int lockMs,
    int deliveryLimit,
    int maxLocks,
    boolean mayRenew,
    boolean readCommitted,
    String offsetReset,
    String deadLetterTopic,
    boolean copiesDeadLetters) {

  public static DeliveryRules of(MetadataImage image, String groupId) {
    BrokerConfig broker = image.brokerConfig();
    Map<String, String> own = image.configs(ConfigResource.group(groupId));
    return new DeliveryRules(
        ShareDeliverySettings.LOCK_DURATION.inForce(broker, own),
        ShareDeliverySettings.DELIVERY_LIMIT.inForce(broker, own),
        ShareDeliverySettings.MAX_LOCKS.inForce(broker, own),
        Boolean.parseBoolean(own.getOrDefault("share.renew.acknowledge.enable", "true").strip()),
        own.getOrDefault("share.isolation.level", "").strip().equals("read_committed"),
        own.getOrDefault("share.auto.offset.reset", "latest").strip(),
        own.getOrDefault("errors.deadletterqueue.topic.name", "").strip(),
        Boolean.parseBoolean(
            own.getOrDefault("errors.deadletterqueue.copy.record.enable", "").strip()));
  }

  DeliveryRules withLocksUpTo(int most) {
    return new DeliveryRules(
        lockMs,
        deliveryLimit,
        Math.min(maxLocks, most),
        mayRenew,
        readCommitted,
        offsetReset,
        deadLetterTopic,
        copiesDeadLetters);
  }

  /** How far the group may read. */
  public LogEnd boundOf(Log log) {
    return readCommitted ? log.stableEnd() : log.highWatermark();
  }
}
