package dev.freshet.server.group.streams;

import dev.freshet.server.group.record.StreamsMember;
import dev.freshet.server.group.record.TaskHoldings;
import dev.freshet.server.group.record.TaskId;
import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.runtime.Clock;
import java.util.Map;

/** One member of a streams group. Only {@link StreamsGroup#apply} changes what is stored of it. */
final class Member {
  final String id;
  StreamsMember metadata = StreamsMember.BLANK;
  TaskHoldings holdings = TaskHoldings.NONE;
  Tasks target = Tasks.NONE;

  /** How far the state on its disk has come, and how far it could, as last reported. Not stored. */
  Map<TaskId, Long> offsets = Map.of();

  Map<TaskId, Long> endOffsets = Map.of();

  /** In session time. */
  long expiresAtMs = Long.MAX_VALUE;

  Clock.Timer sessionTimer = () -> {};

  /** Runs while it is to give tasks up. */
  Clock.Timer revocationTimer = () -> {};

  Member(String id) {
    this.id = id;
  }

  void stopTimers() {
    sessionTimer.cancel();
    revocationTimer.cancel();
  }
}
