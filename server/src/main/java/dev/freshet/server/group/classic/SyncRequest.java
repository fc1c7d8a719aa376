package dev.freshet.server.group.classic;

import dev.freshet.server.group.registry.MemberClaim;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A member's request for its assignment.
 *
 * @param protocolType checked against the group's unless null; so is the protocol name
 * @param assignments by member id; only the leader's count
 */
public record SyncRequest(
    String groupId,
    MemberClaim claim,
    @Nullable String protocolType,
    @Nullable String protocolName,
    Map<String, byte[]> assignments) {}
