package dev.freshet.server.group.consumer;

import dev.freshet.server.group.record.Holdings;
import dev.freshet.server.group.record.MemberMetadata;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.registry.Session;
import dev.freshet.server.runtime.Clock;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One member of a consumer group. Only {@link ConsumerGroup#apply} changes what is stored of it.
 */
final class Member {
  final String id;
  MemberMetadata metadata = MemberMetadata.BLANK;
  Holdings holdings = Holdings.NONE;
  Set<PartitionId> target = Set.of();

  /** Null without an authorizer, and until it is needed. */
  @Nullable Sight sight;

  final Session session = new Session();

  /** Runs while the group waits for it to do something: give partitions up, join or sync. */
  Clock.@Nullable Timer deadline;

  Member(String id) {
    this.id = id;
  }

  boolean isClassic() {
    return metadata.classic() != null;
  }

  void clearDeadline() {
    if (deadline != null) {
      deadline.cancel();
      deadline = null;
    }
  }

  void stopTimers() {
    session.cancel();
    clearDeadline();
  }
}
