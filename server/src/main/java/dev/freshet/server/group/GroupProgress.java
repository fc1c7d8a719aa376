package dev.freshet.server.group;

import dev.freshet.server.group.offsets.PartitionName;
import dev.freshet.server.group.record.CommittedOffset;
import java.util.Map;

/** How far a group has got, and how often it has rebalanced. */
public record GroupProgress(
    String groupId, int rebalances, Map<PartitionName, CommittedOffset> offsets) {}
