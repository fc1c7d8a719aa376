package dev.freshet.server.quorum;

import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What a node's data folders say of it, apart from the {@link QuorumFolder}.
 *
 * @param clusterId null if they are new
 * @param directoryId of the one with the metadata; null if that is new
 * @param singleNode a snapshot of its metadata, if it has been a single node until now
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Heritage(
    @Nullable String clusterId, @Nullable Uuid directoryId, byte @Nullable [] singleNode) {}
