package dev.freshet.server.controls;

import org.apache.kafka.common.protocol.Errors;

/** Finds a group on whichever node coordinates it. It blocks, and changes nothing. */
final class GroupFinder {
  private final Nodes nodes;

  GroupFinder(Nodes nodes) {
    this.nodes = nodes;
  }

  GroupReport describe(String groupId) {
    var reporter = new GroupReporter(coordinatorOf(nodes, groupId).groups());
    for (String type : GroupReporter.TYPES) {
      GroupReporter.Found found = Patience.resultOf(reporter.describe(groupId, type));
      if (found.error() != Errors.GROUP_ID_NOT_FOUND) {
        check(found.error(), groupId);
        return found.report();
      }
    }
    throw ControlException.notFound("group", groupId);
  }

  static Node coordinatorOf(Nodes nodes, String groupId) {
    Node node = nodes.coordinatorOf(groupId);
    if (node == null) {
      throw ControlException.notFound("group", groupId);
    }
    return node;
  }

  /** Turns a coordinator's error into an exception. */
  static void check(Errors error, String groupId) {
    if (error == Errors.GROUP_ID_NOT_FOUND || error == Errors.INVALID_GROUP_ID) {
      throw ControlException.notFound("group", groupId);
    }
    if (error != Errors.NONE) {
      throw ControlException.unavailable(
          "The coordinator of group "
              + ControlException.quoted(groupId)
              + " answers "
              + error
              + ".");
    }
  }
}
