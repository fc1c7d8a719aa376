package dev.freshet.server.group.registry;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.coordinator.Effects;
import dev.freshet.server.group.record.GroupRecord;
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
    Supplier<UUID> randomIds) {}
