package dev.freshet.server.group.streams;

import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.group.record.StreamsMember;
import dev.freshet.server.group.record.TaskHoldings;
import dev.freshet.server.group.record.Tasks;
import dev.freshet.server.group.registry.Session;
import dev.freshet.server.runtime.Clock;

/** One member of a streams group. Only {@link StreamsGroup#apply} changes what is stored of it. */
final class Member {
  final String id;
  StreamsMember metadata = StreamsMember.BLANK;
  TaskHoldings holdings = TaskHoldings.NONE;
  Tasks target = Tasks.NONE;

  /** How far the state on its disk has come, and how far it could. */
  final ReportedOffsets offsets = new ReportedOffsets();

  final ReportedOffsets endOffsets = new ReportedOffsets();

  final Session session = new Session();

  /** Runs while it is to give tasks up. */
  Clock.Timer revocationTimer = () -> {};

  Member(String id) {
    this.id = id;
  }

  /** Ends its timers and gives back its memory, once it is no member any more. */
  void retire(Effects<?> effects) {
    offsets.clear(effects);
    endOffsets.clear(effects);
    session.cancel();
    revocationTimer.cancel();
  }
}
