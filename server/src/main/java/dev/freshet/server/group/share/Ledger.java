package dev.freshet.server.group.share;

import dev.freshet.server.config.GroupTiming;
import dev.freshet.server.config.ShareGroupSettings;
import dev.freshet.server.group.record.GroupRecord;
import dev.freshet.server.group.record.ShareGroupRecord.ShareEpoch;
import dev.freshet.server.group.record.ShareGroupRecord.ShareTargetEpoch;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.group.registry.Group;
import dev.freshet.server.group.registry.GroupTools;
import dev.freshet.server.group.registry.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds, creates and changes the share groups of one coordinator partition, or refuses to. */
final class Ledger {
  private final GroupTools tools;

  Ledger(GroupTools tools) {
    this.tools = tools;
  }

  @Nullable ShareGroup find(String groupId) {
    return tools.groups().get(groupId) instanceof ShareGroup group ? group : null;
  }

  ShareGroup require(String groupId) throws Refusal {
    Group found = tools.groups().get(groupId);
    if (found instanceof ShareGroup group) {
      return group;
    }
    throw Refusal.noGroup(groupId, "share", found);
  }

  /** As on Kafka, even an empty group of another kind keeps its id. */
  ShareGroup requireOrCreate(String groupId) throws Refusal {
    if (tools.groups().get(groupId) == null) {
      requireMemoryFor(groupId);
      write(
          new ShareEpoch(groupId, ShareGroup.FIRST_EPOCH, 0),
          new ShareTargetEpoch(groupId, ShareGroup.FIRST_EPOCH, wallMs()));
    }
    return require(groupId);
  }

  /** Refuses if there is none for another member, or for the group itself if it is new. */
  void requireMemoryFor(String groupId) throws Refusal {
    tools.groups().requireMemoryFor(groupId);
  }

  void write(GroupRecord... records) throws Refusal {
    tools.write(records);
  }

  void write(List<GroupRecord> records) throws Refusal {
    tools.write(records);
  }

  ClusterView view() {
    return tools.view();
  }

  GroupTiming timingOf(ShareGroup group) {
    return view().timingOf(group.id, ShareGroupSettings.TIMING);
  }

  long sessionTimeMs() {
    return tools.effects().sessionTimeMs();
  }

  long wallMs() {
    return tools.effects().wallMs();
  }
}
