package dev.freshet.server.group.registry;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The groups of one coordinator partition, by id. Owned by that partition's executor. */
public final class GroupRegistry {
  private final Map<String, Group> groups = new HashMap<>();

  public @Nullable Group get(String groupId) {
    return groups.get(groupId);
  }

  /** Adds a group, in place of any other with its id. */
  public void put(String groupId, Group group) {
    groups.put(groupId, group);
  }

  /** Sees to it that a group with offsets exists, even if nobody ever joined it. */
  public void ensureExists(String groupId) {
    groups.computeIfAbsent(groupId, OffsetsOnlyGroup::new);
  }

  public void remove(String groupId) {
    groups.remove(groupId);
  }

  public Set<String> ids() {
    return Collections.unmodifiableSet(groups.keySet());
  }

  public Collection<Group> all() {
    return Collections.unmodifiableCollection(groups.values());
  }
}
