package dev.freshet.server.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.server.security.acl.Acl;
import dev.freshet.server.security.sasl.ScramCredential;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Estimates of the heap that the parts of an image take, a little above what a JVM with compressed
 * pointers shows. What does not exist weighs nothing.
 */
final class Footprint {
  /** On every node. */
  static final int PARTITION_BYTES = 120;

  /** On the broker that holds it: a partition and its log, with one segment. */
  static final int REPLICA_BYTES = 3400;

  /** The id of a deleted topic, which stays for as long as a broker is down. */
  static final int DELETION_BYTES = 150;

  private static final int TOPIC_BYTES = 650;
  private static final int ACL_BYTES = 700;
  private static final int ENTRY_BYTES = 200;

  private Footprint() {}

  /** Without its configs and its replicas. */
  static long ofTopic(TopicImage topic) {
    return TOPIC_BYTES + ofText(topic.name()) + (long) topic.partitions().size() * PARTITION_BYTES;
  }

  static long ofConfigs(String resourceName, Map<String, String> configs) {
    if (configs.isEmpty()) {
      return 0;
    }
    long bytes = ENTRY_BYTES + ofText(resourceName);
    for (Map.Entry<String, String> config : configs.entrySet()) {
      bytes += ofText(config.getKey()) + ofText(config.getValue());
    }
    return bytes;
  }

  /** Its texts are in the index too. */
  static long ofAcl(Acl acl) {
    return ACL_BYTES
        + 2 * (ofText(acl.pattern().name()) + ofText(acl.principal()) + ofText(acl.host()));
  }

  static long ofQuotas(QuotaEntity entity, Map<String, Double> quotas) {
    return quotas.isEmpty()
        ? 0
        : 2 * ENTRY_BYTES + ofText(entity.user()) + ofText(entity.clientId());
  }

  static long ofCredential(@Nullable ScramCredential credential) {
    return credential == null
        ? 0
        : 2 * (ENTRY_BYTES + ofText(credential.user())) + ofText(credential.salt());
  }

  /** Writing or loading a snapshot holds up to four more copies of it for a moment. */
  private static long ofText(@Nullable String text) {
    return text == null ? 0 : 48 + 5L * text.getBytes(UTF_8).length;
  }
}
