package dev.freshet.server.group.consumer;

import static dev.freshet.server.config.ConfigException.printable;
import static java.util.Objects.requireNonNull;

import dev.freshet.server.config.ConsumerGroupSettings;
import dev.freshet.server.config.GroupCoordinatorSettings;
import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.group.classic.ClassicGroups;
import dev.freshet.server.group.classic.Handover;
import dev.freshet.server.group.record.ConsumerGroupRecord.GroupEpoch;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberDescribed;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberHolds;
import dev.freshet.server.group.record.ConsumerGroupRecord.MemberTargeted;
import dev.freshet.server.group.record.ConsumerGroupRecord.TargetEpoch;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.GroupRecord.ClassicGroupSettled;
import dev.freshet.server.group.record.Holdings;
import dev.freshet.server.group.record.MemberMetadata;
import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.record.StoredMember;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.registry.Group;
import dev.freshet.server.group.registry.GroupTools;
import dev.freshet.server.group.registry.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns classic groups into consumer groups and back, each in one atomic write. Offsets stay, a
 * generation becomes an epoch, and every member keeps the partitions that it may be using.
 */
final class Migration {
  private static final Logger LOG = LoggerFactory.getLogger(Migration.class);

  private final GroupTools tools;
  private final Effects<GroupRecord> effects;
  private final ClassicGroups classic;
  private final boolean upgrades;
  private final boolean downgrades;
  private final int maxSize;
  private final int maxClassicSize;

  Migration(GroupTools tools, ClassicGroups classic) {
    this.tools = tools;
    this.effects = tools.effects();
    this.classic = classic;
    String policy = tools.config().get(ConsumerGroupSettings.MIGRATION_POLICY);
    this.upgrades = policy.equals("bidirectional") || policy.equals("upgrade");
    this.downgrades = policy.equals("bidirectional") || policy.equals("downgrade");
    this.maxSize = tools.config().get(ConsumerGroupSettings.MAX_SIZE);
    this.maxClassicSize = tools.config().get(GroupCoordinatorSettings.GROUP_MAX_SIZE);
  }

  boolean isDisabled() {
    return !upgrades && !downgrades;
  }

  /** Makes the consumer group for a member that joins an id which has none. */
  ConsumerGroup createOrUpgrade(String groupId, @Nullable String joiningInstanceId) throws Refusal {
    Group old = tools.groups().get(groupId);
    if (old != null && !old.listing().type().equals("classic")) {
      throw Refusal.noGroup(groupId, "consumer", old);
    }
    Handover handover = classic.handover(groupId);
    List<GroupRecord> records = new ArrayList<>();
    int epoch = Math.max(ConsumerGroup.FIRST_EPOCH, handover == null ? 0 : handover.generation());
    records.add(new GroupEpoch(groupId, epoch, 0));
    records.add(new TargetEpoch(groupId, epoch, effects.wallMs()));
    if (handover != null) {
      try {
        checkUpgrade(handover, joiningInstanceId);
        addMembers(records, groupId, handover);
      } catch (Refusal e) {
        throw new Refusal(
            Errors.GROUP_ID_NOT_FOUND,
            "Cannot upgrade classic group "
                + printable(groupId)
                + " to a consumer group: "
                + e.getMessage()
                + ".");
      }
    }
    if (!classic.replace(groupId, records)) {
      throw Refusal.notStored(effects);
    }
    if (handover != null) {
      LOG.info("Upgraded group {} to the consumer protocol", printable(groupId));
    }
    return (ConsumerGroup) requireNonNull(tools.groups().get(groupId));
  }

  /**
   * Makes a group classic once only classic members are left. It waits until they share an epoch,
   * as a member of another generation would lose its partitions without a last commit.
   */
  void downgradeIfDue(ConsumerGroup group) {
    if (!downgrades
        || !group.hasOnlyClassicMembers()
        || group.memberEpochs.values().size() != 1
        || group.size() > maxClassicSize) {
      return;
    }
    Member any = group.members().iterator().next();
    String protocol =
        group.firstSharedProtocol(requireNonNull(any.metadata.classic()).protocols().keySet());
    List<StoredMember> members =
        group.members().stream().map(member -> stored(member, requireNonNull(protocol))).toList();
    if (convert(group, any.holdings.epoch(), protocol, members)) {
      LOG.info("Downgraded group {} to the classic protocol", printable(group.id));
    }
  }

  /** Hands a group with no members to the classic protocol, which every policy allows. */
  boolean yieldEmpty(ConsumerGroup group) {
    return convert(group, 0, null, List.of());
  }

  private boolean convert(
      ConsumerGroup group, int generation, @Nullable String protocol, List<StoredMember> members) {
    List<Member> leaving = List.copyOf(group.members());
    List<GroupRecord> records = new ArrayList<>(group.tombstones());
    records.add(
        new ClassicGroupSettled(
            group.id,
            ConsumerProtocol.TYPE,
            generation,
            protocol,
            null,
            effects.wallMs(),
            members));
    if (!effects.write(records)) {
      return false;
    }
    leaving.forEach(Member::stopTimers);
    classic.resume(group.id);
    return true;
  }

  private void checkUpgrade(Handover handover, @Nullable String joiningInstanceId) throws Refusal {
    boolean takesASeat =
        joiningInstanceId != null
            && handover.seats().stream()
                .anyMatch(seat -> joiningInstanceId.equals(seat.profile().instanceId()));
    if (!upgrades) {
      throw new Refusal(Errors.GROUP_ID_NOT_FOUND, "group.consumer.migration.policy forbids it");
    }
    if (!handover.protocolType().equals(ConsumerProtocol.TYPE)) {
      throw new Refusal(Errors.GROUP_ID_NOT_FOUND, "its members are not consumers");
    }
    if (handover.seats().size() - (takesASeat ? 1 : 0) > maxSize) {
      throw new Refusal(Errors.GROUP_ID_NOT_FOUND, "it is larger than group.consumer.max.size");
    }
  }

  /**
   * A cooperative member may still be using what it reported at its last join, although its leader
   * has since taken that away. It goes on holding those partitions until it joins again.
   */
  private void addMembers(List<GroupRecord> records, String groupId, Handover handover)
      throws Refusal {
    ClusterView view = tools.view();
    int epoch = handover.generation();
    Set<PartitionId> taken = new HashSet<>();
    Map<String, Set<PartitionId>> assignments = new HashMap<>();
    for (Handover.Seat seat : handover.seats()) {
      Set<PartitionId> assignment = ConsumerProtocol.readAssignment(seat.assignment(), view);
      if (!Collections.disjoint(taken, assignment)) {
        throw new Refusal(
            Errors.GROUP_ID_NOT_FOUND, "its assignor gives a partition to several members");
      }
      taken.addAll(assignment);
      assignments.put(seat.memberId(), assignment);
    }
    for (Handover.Seat seat : handover.seats()) {
      ConsumerProtocol.Subscription subscription =
          ConsumerProtocol.readSubscription(seat.profile(), view);
      Set<PartitionId> target = requireNonNull(assignments.get(seat.memberId()));
      Map<PartitionId, Integer> assigned = new HashMap<>();
      target.forEach(partition -> assigned.put(partition, epoch));
      Map<PartitionId, Integer> revoking = new HashMap<>();
      for (PartitionId partition : subscription.owned()) {
        if (taken.add(partition)) {
          revoking.put(partition, epoch);
        }
      }
      var progress = revoking.isEmpty() ? Holdings.Progress.STABLE : Holdings.Progress.REVOKING;
      records.add(new MemberDescribed(groupId, seat.memberId(), subscription.metadata()));
      records.add(new MemberTargeted(groupId, seat.memberId(), target));
      records.add(
          new MemberHolds(
              groupId, seat.memberId(), new Holdings(epoch, epoch, progress, assigned, revoking)));
    }
  }

  private StoredMember stored(Member member, String protocol) {
    MemberMetadata metadata = member.metadata;
    MemberMetadata.Classic joined = requireNonNull(metadata.classic());
    return new StoredMember(
        member.id,
        metadata.instanceId(),
        metadata.clientId(),
        metadata.clientHost(),
        metadata.rebalanceTimeoutMs(),
        joined.sessionTimeoutMs(),
        requireNonNull(joined.protocols().get(protocol)),
        ConsumerProtocol.writeAssignment(member.holdings.all(), joined, tools.view()));
  }
}
