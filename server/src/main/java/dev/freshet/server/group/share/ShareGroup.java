package dev.freshet.server.group.share;

import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.ShareGroupRecord;
import dev.freshet.server.group.record.ShareGroupRecord.ShareEpoch;
import dev.freshet.server.group.record.ShareGroupRecord.ShareTargetEpoch;
import dev.freshet.server.group.record.ShareGroupRecord.ShareTopics;
import dev.freshet.server.group.record.ShareGroupRecord.SharerAssigned;
import dev.freshet.server.group.record.ShareGroupRecord.SharerDescribed;
import dev.freshet.server.group.record.ShareGroupRecord.SharerTargeted;
import dev.freshet.server.group.record.ShareGroupRecord.TopicStates;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.registry.Group;
import dev.freshet.server.group.registry.GroupListing;
import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.group.registry.Pace;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One share group, owned by its coordinator partition's executor. */
final class ShareGroup implements Group {
  /** As on Kafka. A member's epoch is a target epoch, and must not be the 0 of a join. */
  static final int FIRST_EPOCH = 1;

  final String id;
  final Map<String, Sharer> members = new TreeMap<>();
  final Pace pace = new Pace();
  int epoch = FIRST_EPOCH;
  int targetEpoch = FIRST_EPOCH;
  long topicsHash;
  Map<Uuid, TopicStates> topics = Map.of();

  /** The metadata in which all subscribed partitions had state; null if that must be looked at. */
  @Nullable ClusterView checked;

  /** In session time: until then no state is asked for, since the last attempt failed. */
  long restUntilMs = Long.MIN_VALUE;

  ShareGroup(String id) {
    this.id = id;
  }

  void apply(ShareGroupRecord record) {
    if (record instanceof ShareEpoch group && group.value() != null) {
      epoch = group.value();
      topicsHash = group.topicsHash();
      checked = null;
    } else if (record instanceof ShareTargetEpoch target && target.value() != null) {
      targetEpoch = target.value();
    } else if (record instanceof ShareTopics states) {
      topics = states.value() == null ? Map.of() : states.value();
      checked = null;
    } else if (record instanceof SharerDescribed member) {
      if (member.value() == null) {
        members.remove(member.memberId());
      } else {
        member(member.memberId()).profile = member.value();
      }
    } else if (record instanceof SharerTargeted member && member.value() != null) {
      member(member.memberId()).target = member.value();
    } else if (record instanceof SharerAssigned member && member.value() != null) {
      member(member.memberId()).assigned = member.value();
    }
  }

  private Sharer member(String memberId) {
    return members.computeIfAbsent(memberId, Sharer::new);
  }

  ShareEpoch nextEpoch() {
    return new ShareEpoch(id, epoch + 1, topicsHash);
  }

  Set<String> subscribedNames() {
    Set<String> names = new HashSet<>();
    members.values().forEach(member -> names.addAll(member.profile.topicNames()));
    return names;
  }

  Set<Integer> initialized(Uuid topicId) {
    TopicStates states = topics.get(topicId);
    return states == null ? Set.of() : states.initialized();
  }

  String state() {
    return isEmpty() ? "Empty" : "Stable";
  }

  @Override
  public GroupListing listing() {
    return new GroupListing(id, "share", state(), "share");
  }

  @Override
  public boolean isEmpty() {
    return members.isEmpty();
  }

  @Override
  public int rebalances() {
    return epoch - FIRST_EPOCH;
  }

  @Override
  public boolean storesOffsets() {
    return false;
  }

  @Override
  public @Nullable Predicate<String> subscribedTopics() {
    return null;
  }

  @Override
  public Errors admitCommit(MemberClaim claim) {
    return Errors.GROUP_ID_NOT_FOUND;
  }

  @Override
  public List<GroupRecord> tombstones() {
    return List.of(
        new ShareTargetEpoch(id, null, 0), new ShareTopics(id, null), new ShareEpoch(id, null, 0));
  }
}
