package dev.freshet.server.group.record;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that a member of a consumer group may be using, each with the member epoch at
 * which it got it.
 *
 * @param previousEpoch the epoch that it still has if the answer with the current one was lost
 * @param revoking those that it was told to give up, and has not yet reported gone
 */
public record Holdings(
    int epoch,
    int previousEpoch,
    Progress progress,
    Map<PartitionId, Integer> assigned,
    Map<PartitionId, Integer> revoking) {
  /** The epoch of a member that is joining. */
  public static final int JOINING = 0;

  /** The epoch of a static member that has left, and whose next instance is waited for. */
  public static final int AWAY = -2;

  public static final Holdings NONE =
      new Holdings(JOINING, -1, Progress.STABLE, Map.of(), Map.of());

  /** How far a member has come toward its target. */
  public enum Progress {
    /** It has its whole target as of its epoch. */
    STABLE(0),
    /** It keeps its epoch until it has given some partitions up. */
    REVOKING(1),
    /** Others have yet to give up some of its target. */
    WAITING(2);

    final int storedAs;

    Progress(int storedAs) {
      this.storedAs = storedAs;
    }

    static Progress storedAs(int code) {
      return Stream.of(values()).filter(each -> each.storedAs == code).findAny().orElseThrow();
    }
  }

  /** The member epoch at which it got a partition; null if it does not hold it. */
  public @Nullable Integer heldSince(PartitionId partition) {
    Integer since = assigned.get(partition);
    return since != null ? since : revoking.get(partition);
  }

  public List<PartitionId> all() {
    List<PartitionId> all = new ArrayList<>(assigned.keySet());
    all.addAll(revoking.keySet());
    return all;
  }
}
