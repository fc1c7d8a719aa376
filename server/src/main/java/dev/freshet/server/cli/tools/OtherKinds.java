package dev.freshet.server.cli.tools;

import dev.freshet.server.client.GroupAdmin;
import dev.freshet.server.client.RequestFailure;
import java.util.Locale;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.protocol.Errors;

/**
 * Share groups and streams groups. To the APIs of consumer groups they look like groups that do not
 * exist, so only a listing tells them from those.
 */
final class OtherKinds {
  private OtherKinds() {}

  /**
   * Fails if the id is that of such a group, and names the tool for it.
   *
   * @param allowsIdleStreams whether a streams group without members passes: its offsets are
   *     ordinary ones
   */
  static void refuse(GroupAdmin admin, String groupId, boolean allowsIdleStreams)
      throws RequestFailure {
    for (ListedGroup group : admin.list()) {
      String kind = group.groupType().toLowerCase(Locale.ROOT);
      boolean passes = allowsIdleStreams && group.groupState().equals("Empty");
      if (group.groupId().equals(groupId)
          && (kind.equals("share") || (kind.equals("streams") && !passes))) {
        throw new RequestFailure(
            Errors.INVALID_REQUEST, "It is a " + kind + " group. Use kafka-" + kind + "-groups.");
      }
    }
  }
}
