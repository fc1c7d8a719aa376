package dev.freshet.server.group.registry;

import dev.freshet.server.coordinator.Demand;
import dev.freshet.server.coordinator.Effects;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The groups of one coordinator partition, by id. Owned by that partition's executor. */
public final class GroupRegistry {
  private final Map<String, Group> groups = new HashMap<>();
  private final Effects<?> effects;

  public GroupRegistry(Effects<?> effects) {
    this.effects = effects;
  }

  /** Whether there is memory for another member of a group, and for the group if it is new. */
  public boolean admitsMemberOf(String groupId) {
    return effects.admits(groups.containsKey(groupId) ? Demand.NEW_MEMBER : Demand.NEW_ID);
  }

  /** As {@link #admitsMemberOf}, for a heartbeat. */
  public void requireMemoryFor(String groupId) throws Refusal {
    if (!admitsMemberOf(groupId)) {
      throw Refusal.noMemory();
    }
  }

  public @Nullable Group get(String groupId) {
    return groups.get(groupId);
  }

  /** Adds a group, in place of any other with its id. */
  public void put(String groupId, Group group) {
    if (groups.put(groupId, group) == null) {
      effects.hold(heapBytes(groupId));
    }
  }

  /** Sees to it that a group with offsets exists, even if nobody ever joined it. */
  public void ensureExists(String groupId) {
    if (!groups.containsKey(groupId)) {
      put(groupId, new OffsetsOnlyGroup(groupId));
    }
  }

  public void remove(String groupId) {
    if (groups.remove(groupId) != null) {
      effects.hold(-heapBytes(groupId));
    }
  }

  public Set<String> ids() {
    return Collections.unmodifiableSet(groups.keySet());
  }

  public Collection<Group> all() {
    return Collections.unmodifiableCollection(groups.values());
  }

  /** A group takes memory even while it has no record. */
  private static long heapBytes(String groupId) {
    return 700 + 2L * groupId.length();
  }
}
