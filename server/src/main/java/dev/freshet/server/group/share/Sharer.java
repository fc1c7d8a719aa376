package dev.freshet.server.group.share;

import dev.freshet.server.group.record.PartitionId;
import dev.freshet.server.group.record.ShareGroupRecord.Assigned;
import dev.freshet.server.group.record.ShareGroupRecord.Profile;
import dev.freshet.server.group.registry.Session;
import java.util.Set;

/** One member of a share group. Only {@link ShareGroup#apply} changes what is stored of it. */
final class Sharer {
  static final Profile BLANK = new Profile(null, "", "", Set.of());

  final String id;
  Profile profile = BLANK;
  Assigned assigned = new Assigned(0, 0, Set.of());
  Set<PartitionId> target = Set.of();

  final Session session = new Session();

  Sharer(String id) {
    this.id = id;
  }
}
