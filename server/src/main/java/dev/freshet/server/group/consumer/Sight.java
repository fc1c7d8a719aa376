package dev.freshet.server.group.consumer;

import static dev.freshet.server.security.acl.Operation.DESCRIBE;
import static dev.freshet.server.security.acl.ResourceType.TOPIC;

import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.registry.ClusterView;
import dev.freshet.server.security.acl.Access;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which matches of its regular expression a member may not describe, and so is not assigned. It is
 * not stored: the member's heartbeats tell who it is.
 */
final class Sight {
  /** Null until the member's first heartbeat since the group was loaded. */
  private @Nullable Access access;

  /** Null until its first target since then. */
  private @Nullable Set<String> withheld;

  private @Nullable ClusterView reviewed;

  static Sight of(Member member) {
    if (member.sight == null) {
      member.sight = new Sight();
    }
    return member.sight;
  }

  /**
   * Takes a heartbeat's access, and tells whether the member's target was made for other ACLs. It
   * costs nothing while the metadata stays the same.
   */
  boolean hasChanged(Access current, Set<String> matches, ClusterView view) {
    if (view.equals(reviewed) && current.equals(access)) {
      return false;
    }
    access = current;
    reviewed = view;
    return !hiddenFrom(current, matches).equals(withheld);
  }

  /** What to leave out of a new target. A member that has not been heard from gets no new topic. */
  Set<String> withhold(Set<String> matches, Set<PartitionId> target, ClusterView view) {
    if (access != null) {
      withheld = hiddenFrom(access, matches);
    } else {
      withheld = new HashSet<>(matches);
      for (PartitionId partition : target) {
        withheld.remove(view.nameOf(partition.topicId()));
      }
    }
    return withheld;
  }

  private static Set<String> hiddenFrom(Access access, Set<String> matches) {
    return matches.stream()
        .filter(name -> !access.may(DESCRIBE, TOPIC, name))
        .collect(Collectors.toSet());
  }
}
