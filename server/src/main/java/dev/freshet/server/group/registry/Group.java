package dev.freshet.server.group.registry;

import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.PartitionId;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** What offsets and administration need to know of a group, whatever its protocol. */
public interface Group {
  GroupListing listing();

  /** Whether it has no members. */
  boolean isEmpty();

  /** When its last member left; -1 if it has members or never had any. */
  default long emptiedAtMs() {
    return -1;
  }

  /** Whether its subscriptions are unknown just now, as when a classic group rebalances. */
  default boolean isRebalancing() {
    return false;
  }

  /** How often its assignment has been made anew, over its whole life. */
  default int rebalances() {
    return 0;
  }

  /**
   * False for a share group, whose progress is stored elsewhere. It never expires, and its id is
   * closed to consumers and their offsets until it is deleted.
   */
  default boolean storesOffsets() {
    return true;
  }

  /** Tells which topics its members may be consuming; null if they are not consumers at all. */
  @Nullable Predicate<String> subscribedTopics();

  /** Decides whether a client may commit offsets. A member that may is thereby seen alive. */
  Errors admitCommit(MemberClaim claim);

  /**
   * Decides about one partition of a commit that was admitted. A refusal fails the whole commit.
   */
  default Errors admitCommitOf(MemberClaim claim, PartitionId partition) {
    return Errors.NONE;
  }

  /** Decides whether a client that says it is a member may read offsets. */
  default Errors admitFetch(MemberClaim claim) {
    return Errors.NONE;
  }

  /** The records that delete it. */
  List<GroupRecord> tombstones();
}
