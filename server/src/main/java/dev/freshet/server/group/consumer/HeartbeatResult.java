package dev.freshet.server.group.consumer;

import dev.freshet.server.group.record.PartitionId;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a {@link Heartbeat}.
 *
 * @param intervalMs when to send the next
 * @param assignment the partitions that the member may use; null if it knows them already
 */
public record HeartbeatResult(
    Errors error,
    @Nullable String message,
    @Nullable String memberId,
    int epoch,
    int intervalMs,
    @Nullable Set<PartitionId> assignment) {
  public static HeartbeatResult failed(Errors error, @Nullable String message) {
    return new HeartbeatResult(error, message, null, 0, 0, null);
  }
}
