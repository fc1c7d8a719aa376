package dev.freshet.server.group.record;

import org.apache.kafka.common.Uuid;

/**
 * What a group committed for one partition.
 *
 * @param topicId tells the topic from a later one of the same name
 * @param expireTimestampMs when the client asked it to expire, or {@link #NO_EXPIRY}
 */
public record CommittedOffset(
    Uuid topicId,
    long offset,
    int leaderEpoch,
    String metadata,
    long commitTimestampMs,
    long expireTimestampMs) {
  /** The client left it to the broker's retention. */
  public static final long NO_EXPIRY = -1;
}
