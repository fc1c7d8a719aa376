package dev.freshet.server.group.streams;

import dev.freshet.server.group.record.StreamsGroupRecord;
import dev.freshet.server.group.registry.GroupTools;
import java.util.function.Predicate;

/** The streams groups of one coordinator partition. Owned by that partition's executor. */
public final class StreamsGroups {
  public StreamsGroups(GroupTools tools) {}

  public void apply(StreamsGroupRecord record) {}

  public void onLoaded() {}

  /** Takes time off some members' sessions, and returns the least that one of them has left. */
  public long ageSessions(String groupId, long byMs, Predicate<String> memberIds) {
    return Long.MAX_VALUE;
  }
}
