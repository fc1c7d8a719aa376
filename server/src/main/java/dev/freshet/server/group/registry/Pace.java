package dev.freshet.server.group.registry;

import dev.freshet.server.config.GroupTiming;

/** When one group is assigned, and how often its members are asked to call. All in session time. */
public final class Pace {
  /** Up to this many members and partitions together, an assignment is too cheap to put off. */
  private static final int SMALL_GROUP = 1000;

  private static final int QUICK_HEARTBEAT_MS = 50;

  /** Members tend to start and stop together, so one change makes another likely. */
  private static final int ALERT_MS = 3000;

  private long nextAssignmentMs = Long.MIN_VALUE;
  private long alertUntilMs = Long.MIN_VALUE;

  /** A large group waits, so that a thousand joins cost a few assignments and not a thousand. */
  public boolean mayAssign(long nowMs) {
    return nowMs >= nextAssignmentMs;
  }

  public void assigned(long nowMs, int membersAndPartitions, GroupTiming timing) {
    nextAssignmentMs =
        nowMs + (membersAndPartitions > SMALL_GROUP ? timing.assignmentIntervalMs() : 0);
    alertUntilMs = nowMs + ALERT_MS;
  }

  /** A millisecond for each member keeps a hurried group to a thousand heartbeats a second. */
  public int heartbeatIntervalMs(long nowMs, boolean settled, int members, GroupTiming timing) {
    return settled && nowMs >= alertUntilMs
        ? timing.heartbeatIntervalMs()
        : Math.min(timing.heartbeatIntervalMs(), Math.max(QUICK_HEARTBEAT_MS, members));
  }
}
