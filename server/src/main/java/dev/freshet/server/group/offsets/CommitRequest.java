package dev.freshet.server.group.offsets;

import dev.freshet.server.group.registry.MemberClaim;
import java.util.List;
import org.apache.kafka.common.Uuid;

/**
 * Offsets to commit together, all of partitions that exist.
 *
 * @param retentionMs how long to keep them, or {@link #DEFAULT_RETENTION}
 */
public record CommitRequest(
    String groupId, MemberClaim claim, long retentionMs, List<Entry> entries) {
  public static final long DEFAULT_RETENTION = -1;

  /** One partition's offset. */
  public record Entry(
      String topic, Uuid topicId, int partition, long offset, int leaderEpoch, String metadata) {}
}
