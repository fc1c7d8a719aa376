package dev.freshet.server.group.share;

import dev.freshet.server.group.record.ShareGroupRecord;
import dev.freshet.server.group.registry.GroupTools;
import java.util.function.Predicate;

/** The share groups of one coordinator partition. Owned by that partition's executor. */
public final class ShareGroups {
  public ShareGroups(GroupTools tools) {}

  public void apply(ShareGroupRecord record) {}

  public void onLoaded() {}

  /** Takes time off some members' sessions, and returns the least that one of them has left. */
  public long ageSessions(String groupId, long byMs, Predicate<String> memberIds) {
    return Long.MAX_VALUE;
  }
}
