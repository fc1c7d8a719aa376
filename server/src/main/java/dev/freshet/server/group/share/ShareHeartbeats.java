package dev.freshet.server.group.share;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.group.record.ShareGroupRecord.Assigned;
import dev.freshet.server.group.record.ShareGroupRecord.Profile;
import dev.freshet.server.group.record.ShareGroupRecord.SharerAssigned;
import dev.freshet.server.group.record.ShareGroupRecord.SharerDescribed;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.registry.Refusal;
import dev.freshet.server.group.share.ShareHeartbeat.Result;
import dev.freshet.server.sharestate.StateCalls;
import org.apache.kafka.common.protocol.Errors;

/** Decides what a ShareGroupHeartbeat means: a join, a departure, or the step to a new target. */
final class ShareHeartbeats {
  private final Ledger ledger;
  private final Sessions sessions;
  private final Targets targets;
  private final StateWork work;
  private final int maxSize;

  ShareHeartbeats(Ledger ledger, Sessions sessions, StateWork work, int maxSize) {
    this.ledger = ledger;
    this.sessions = sessions;
    this.targets = new Targets(ledger);
    this.work = work;
    this.maxSize = maxSize;
  }

  Result answer(ShareHeartbeat request, StateCalls states) throws Refusal {
    boolean joins = request.epoch() == ShareHeartbeat.JOINING;
    if (joins && work.keepsEmpty(request.groupId())) {
      throw new Refusal(
          Errors.COORDINATOR_LOAD_IN_PROGRESS, "The group's offsets are being changed or deleted.");
    }
    ShareGroup group =
        joins ? ledger.requireOrCreate(request.groupId()) : ledger.require(request.groupId());
    Sharer member = group.members.get(request.memberId());
    if (member == null && !joins) {
      throw Refusal.noMember(group.id, request.memberId());
    }
    if (member == null) {
      member = admit(group, request);
    } else if (request.epoch() == ShareHeartbeat.LEAVING) {
      sessions.remove(group, member);
      return new Result(Errors.NONE, null, request.epoch(), 0, null);
    } else {
      update(group, member, request);
    }
    sessions.touch(group, member);
    return advance(group, member, request, states);
  }

  private Sharer admit(ShareGroup group, ShareHeartbeat request) throws Refusal {
    if (group.members.size() >= maxSize) {
      throw new Refusal(
          Errors.GROUP_MAX_SIZE_REACHED,
          "The group is full: group.share.max.size is " + maxSize + ".");
    }
    ledger.requireMemoryFor(group.id);
    ledger.write(
        new SharerDescribed(group.id, request.memberId(), request.appliedTo(Sharer.BLANK)),
        group.nextEpoch());
    return requireNonNull(group.members.get(request.memberId()));
  }

  /** The epoch before is good too, from a member that missed an answer, and so is a new join. */
  private void update(ShareGroup group, Sharer member, ShareHeartbeat request) throws Refusal {
    int epoch = request.epoch();
    if (epoch != member.assigned.epoch()
        && epoch != member.assigned.previousEpoch()
        && epoch != ShareHeartbeat.JOINING) {
      throw new Refusal(
          Errors.FENCED_MEMBER_EPOCH,
          "The member has epoch %d, not %d. It must join again."
              .formatted(member.assigned.epoch(), epoch));
    }
    Profile profile = request.appliedTo(member.profile);
    var described = new SharerDescribed(group.id, member.id, profile);
    if (!profile.topicNames().equals(member.profile.topicNames())) {
      ledger.write(described, group.nextEpoch());
    } else if (!profile.equals(member.profile)) {
      ledger.write(described);
    }
  }

  /** Takes constant time unless the group or the metadata has changed. */
  private Result advance(ShareGroup group, Sharer member, ShareHeartbeat request, StateCalls states)
      throws Refusal {
    ClusterView view = ledger.view();
    if (!view.equals(group.checked)) {
      boolean complete = work.initializeSubscribed(group, view, states);
      targets.review(group, view);
      group.checked = complete ? view : null;
    }
    targets.update(group, view);
    Assigned before = member.assigned;
    if (before.epoch() != group.targetEpoch) {
      var next = new Assigned(group.targetEpoch, request.epoch(), member.target);
      ledger.write(new SharerAssigned(group.id, member.id, next));
    }
    Assigned after = member.assigned;
    boolean mayNotKnow =
        request.topicNames() != null
            || request.epoch() != before.epoch()
            || (after.epoch() != before.epoch() && !after.partitions().equals(before.partitions()));
    int intervalMs =
        group.pace.heartbeatIntervalMs(
            ledger.sessionTimeMs(),
            group.checked != null && group.epoch == group.targetEpoch,
            group.members.size(),
            ledger.timingOf(group));
    return new Result(
        Errors.NONE, null, after.epoch(), intervalMs, mayNotKnow ? after.partitions() : null);
  }
}
