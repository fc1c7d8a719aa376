package dev.freshet.server.group.record;

import org.jspecify.annotations.Nullable;

/** A member of a stable classic group. Its metadata and assignment are opaque. */
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
public record StoredMember(
    String id,
    @Nullable String instanceId,
    String clientId,
    String clientHost,
    int rebalanceTimeoutMs,
    int sessionTimeoutMs,
    byte[] metadata,
    byte[] assignment) {}
