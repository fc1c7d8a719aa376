package dev.freshet.server.metadata.cluster;

import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.IsrChange;
import dev.freshet.server.metadata.LogPositions.Position;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** What a broker asks of the leading node. Any question may arrive late, or twice. */
sealed interface Question {
  /**
   * The broker has started.
   *
   * @param replacedEpoch of the registration that it saw, so that a late copy replaces no newer one
   * @param cleanEpoch the epoch in which it last stopped cleanly
   */
  record Register(BrokerImage broker, int supportedLevel, long replacedEpoch, long cleanEpoch)
      implements Question {}

  /**
   * The broker runs.
   *
   * @param wantsIn whether it is fenced, and has recovered and caught up
   */
  record Heartbeat(int nodeId, long epoch, boolean wantsIn) implements Question {}

  /**
   * The broker is stopping.
   *
   * @param now false while it still serves
   */
  record Leave(int nodeId, long epoch, boolean now) implements Question {}

  record ChangeIsr(int nodeId, long epoch, List<IsrChange> changes) implements Question {}

  /** Where the broker's logs of partitions with no leader end. */
  record Report(int nodeId, long epoch, List<LogEnd> ends) implements Question {}

  /**
   * The end of one log.
   *
   * @param leaderEpoch in which the partition has no leader
   * @param position null if the log is offline
   */
  record LogEnd(PartitionId partition, int leaderEpoch, @Nullable Position position) {}

  /**
   * The leading node's answer.
   *
   * @param sequence of an entry by which the question has had its effect
   * @param errors one for each change of a {@link ChangeIsr}; otherwise one
   */
  record Answer(long sequence, List<Errors> errors) {
    Errors error() {
      return errors.get(0);
    }
  }
}
