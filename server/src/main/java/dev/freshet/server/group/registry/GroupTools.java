package dev.freshet.server.group.registry;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.group.record.GroupRecord;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * What the protocols of one coordinator partition share.
 *
 * @param config as of the start; a {@link ClusterView} has the current one
 */
public record GroupTools(
    GroupRegistry groups,
    Effects<GroupRecord> effects,
    Supplier<ClusterView> views,
    BrokerConfig config,
    Supplier<UUID> randomIds) {
  /** Stores records together, or refuses to. */
  public void write(List<GroupRecord> records) throws Refusal {
    if (!effects.write(records)) {
      throw Refusal.notStored(effects);
    }
  }

  public void write(GroupRecord... records) throws Refusal {
    write(List.of(records));
  }

  /** The metadata as it is now. */
  public ClusterView view() {
    return views.get();
  }
}
