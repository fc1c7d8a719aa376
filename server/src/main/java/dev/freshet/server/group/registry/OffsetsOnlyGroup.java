package dev.freshet.server.group.registry;

import dev.freshet.server.group.record.GroupRecord;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.Errors;

/**
 * A group that nobody has joined, whose clients assign partitions themselves and only commit. Kafka
 * shows it as an empty classic group.
 */
record OffsetsOnlyGroup(String id) implements Group {
  @Override
  public GroupListing listing() {
    return new GroupListing(id, "classic", "Empty", "");
  }

  @Override
  public boolean isEmpty() {
    return true;
  }

  @Override
  public Predicate<String> subscribedTopics() {
    return topic -> false;
  }

  @Override
  public Errors admitCommit(MemberClaim claim) {
    return claim.generation() < 0 ? Errors.NONE : Errors.UNKNOWN_MEMBER_ID;
  }

  @Override
  public List<GroupRecord> tombstones() {
    return List.of(new GroupRecord.ClassicGroupDeleted(id));
  }
}
