package dev.freshet.server.partition;

import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.meter.Traffic;
import dev.freshet.storage.log.Log;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A log of this broker, and the {@link Partition} that it is in the current leader epoch. The
 * monitor guards the step from one to the next, so that no epoch begins on a log that is being cut.
 */
final class Replica {
  private final int nodeId;
  private final PartitionTools tools;
  private final @Nullable Traffic traffic;
  private volatile Partition current;

  Replica(
      int nodeId, Log log, PartitionImage image, PartitionSettings settings, PartitionTools tools) {
    this.nodeId = nodeId;
    this.tools = tools;
    traffic = tools.syncTimes() == null ? null : new Traffic();
    current = new Partition(nodeId, log, Partition.Role.IDLE, image, settings, tools, traffic);
  }

  Partition current() {
    return current;
  }

  /** Returns the partition that begins with this image, if one does. */
  synchronized @Nullable Partition update(
      Partition.Role role, PartitionImage image, PartitionSettings settings, int minInSync) {
    if (role == current.role() && image.leaderEpoch() == current.leaderEpoch()) {
      current.update(image, settings, minInSync);
      return null;
    }
    current.end(Errors.NOT_LEADER_OR_FOLLOWER);
    var next = new Partition(nodeId, current.log(), role, image, settings, tools, traffic);
    current.precede(next);
    next.update(image, settings, minInSync);
    current = next;
    return next;
  }

  /** Gives a follower another log, blocking, and returns what it then is; null if it is over. */
  synchronized @Nullable Partition replaceLog(Partition follower, UnaryOperator<Log> change) {
    if (follower.isOver()) {
      return null;
    }
    follower.end(Errors.NOT_LEADER_OR_FOLLOWER);
    current =
        new Partition(
            nodeId,
            change.apply(follower.log()),
            follower.role(),
            follower.image(),
            follower.settings(),
            tools,
            traffic);
    return current;
  }

  synchronized Log remove(Errors reason) {
    current.end(reason);
    return current.log();
  }
}
