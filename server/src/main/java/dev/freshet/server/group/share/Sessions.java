package dev.freshet.server.group.share;

import static dev.freshet.server.config.ConfigException.printable;

import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.ShareGroupRecord.ShareTargetEpoch;
import dev.freshet.server.group.record.ShareGroupRecord.SharerAssigned;
import dev.freshet.server.group.record.ShareGroupRecord.SharerDescribed;
import dev.freshet.server.group.record.ShareGroupRecord.SharerTargeted;
import dev.freshet.server.group.registry.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Times the members of share groups, and removes them. */
final class Sessions {
  private static final Logger LOG = LoggerFactory.getLogger(Sessions.class);

  private final Ledger ledger;
  private final Effects<GroupRecord> effects;

  Sessions(Ledger ledger, Effects<GroupRecord> effects) {
    this.ledger = ledger;
    this.effects = effects;
  }

  /** Starts a member's session afresh. */
  void touch(ShareGroup group, Sharer member) {
    member.session.renew(
        effects, ledger.timingOf(group).sessionTimeoutMs(), () -> evict(group, member));
  }

  void remove(ShareGroup group, Sharer member) throws Refusal {
    List<GroupRecord> records = new ArrayList<>();
    records.add(new SharerAssigned(group.id, member.id, null));
    records.add(new SharerTargeted(group.id, member.id, null));
    records.add(new SharerDescribed(group.id, member.id, null));
    records.add(group.nextEpoch());
    if (group.members.size() == 1) {
      records.add(new ShareTargetEpoch(group.id, group.epoch + 1, effects.wallMs()));
    }
    ledger.write(records);
    member.session.cancel();
  }

  private void evict(ShareGroup group, Sharer member) {
    try {
      remove(group, member);
      LOG.info(
          "Removed member {} from share group {}: its session ran out",
          printable(member.id),
          printable(group.id));
    } catch (Refusal e) {
      LOG.warn(
          "Cannot remove a member from share group {}. {}", printable(group.id), e.getMessage());
      touch(group, member);
    }
  }
}
