package dev.freshet.server.group.streams;

import dev.freshet.server.config.StreamsGroupSettings;
import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.group.record.Topology;
import dev.freshet.server.group.record.Topology.InternalTopic;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The answer to a {@link StreamsHeartbeat}. */
public sealed interface StreamsAnswer {
  /** The heartbeat was not taken. */
  record Refused(Errors error, @Nullable String message) implements StreamsAnswer {}

  /** The member has left. */
  record Left() implements StreamsAnswer {}

  /**
   * The member is in the group.
   *
   * @param tasks null if the member is known to have them
   * @param directory null likewise
   * @param missing internal topics, for the caller to create
   */
  record Orders(
      int epoch,
      int intervalMs,
      StreamsGroupSettings.InForce settings,
      List<Status> statuses,
      @Nullable Tasks tasks,
      int directoryEpoch,
      @Nullable List<Whereabouts> directory,
      Topology topology,
      List<InternalTopic> missing)
      implements StreamsAnswer {}
}
