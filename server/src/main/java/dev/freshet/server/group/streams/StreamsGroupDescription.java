package dev.freshet.server.group.streams;

import dev.freshet.server.group.record.StreamsMember;
import dev.freshet.server.group.record.TaskHoldings;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.group.record.Topology;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A streams group at one moment.
 *
 * @param topology with the partition counts of its internal topics, once those are in order
 */
public record StreamsGroupDescription(
    Errors error,
    @Nullable String message,
    String state,
    int epoch,
    int targetEpoch,
    Topology topology,
    List<MemberDescription> members) {
  /** A member, with the offsets of its tasks' state as it last reported them. */
  public record MemberDescription(
      String id,
      StreamsMember metadata,
      TaskHoldings holdings,
      Tasks target,
      Map<TaskId, Long> offsets,
      Map<TaskId, Long> endOffsets) {}

  public static StreamsGroupDescription failed(Errors error, @Nullable String message) {
    return new StreamsGroupDescription(error, message, "", 0, 0, Topology.NONE, List.of());
  }
}
