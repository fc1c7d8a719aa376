package dev.freshet.server.group.registry;

import org.jspecify.annotations.Nullable;

/**
 * Who a request says it comes from.
 *
 * @param memberId empty for a client outside the group
 * @param instanceId set by static members
 * @param generation negative for a client outside the group
 */
public record MemberClaim(String memberId, @Nullable String instanceId, int generation) {}
