package dev.freshet.server.group.consumer;

import dev.freshet.server.group.record.Holdings;
import dev.freshet.server.group.record.MemberMetadata;
import dev.freshet.server.group.record.PartitionId;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A group as ConsumerGroupDescribe shows it. */
public record ConsumerGroupDescription(
    Errors error,
    @Nullable String message,
    String state,
    int epoch,
    int targetEpoch,
    String assignor,
    List<MemberDescription> members) {
  /** One of its members. */
  public record MemberDescription(
      String id, MemberMetadata metadata, Holdings holdings, Set<PartitionId> target) {}

  public static ConsumerGroupDescription failed(Errors error, @Nullable String message) {
    return new ConsumerGroupDescription(error, message, "", 0, 0, "", List.of());
  }
}
