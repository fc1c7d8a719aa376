package dev.freshet.server.group.classic;

import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** A member's assignment. */
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
public record SyncResult(
    Errors error, @Nullable String protocolType, @Nullable String protocolName, byte[] assignment) {

  public static SyncResult failed(Errors error) {
    return new SyncResult(error, null, null, Member.NO_BYTES);
  }
}
