package dev.freshet.server.group.classic;

import dev.freshet.server.coordinator.Reply;
import dev.freshet.server.group.record.StoredMember;
import dev.freshet.server.runtime.Clock;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One member of a classic group. Its profile and its join change only through the {@link Roster}.
 */
final class Member {
  static final byte[] NO_BYTES = {};

  final String id;
  MemberProfile profile;
  byte[] assignment = NO_BYTES;
  @Nullable Reply<JoinResult> parkedJoin;
  @Nullable Reply<SyncResult> parkedSync;

  /** Whether it has yet to ask for this generation's assignment. */
  boolean owesSync;

  /** Whether it has yet to be part of a generation. */
  boolean isNew;

  /** In session time: when it was last heard from, or answered. */
  long lastSeenMs;

  Clock.Timer sessionTimer = () -> {};

  Member(String id, MemberProfile profile) {
    this.id = id;
    this.profile = profile;
  }

  /** A member as the log has it, which knows only the protocol that the group chose. */
  static Member restore(StoredMember stored, String protocolName) {
    return new Member(
        stored.id(),
        new MemberProfile(
            stored.instanceId(),
            stored.clientId(),
            stored.clientHost(),
            stored.sessionTimeoutMs(),
            stored.rebalanceTimeoutMs(),
            Map.of(protocolName, stored.metadata())));
  }

  /** Its state under a protocol, with no metadata if that is null. */
  StoredMember toStored(@Nullable String protocolName, byte[] assigned) {
    return new StoredMember(
        id,
        profile.instanceId(),
        profile.clientId(),
        profile.clientHost(),
        profile.rebalanceTimeoutMs(),
        profile.sessionTimeoutMs(),
        metadata(protocolName),
        assigned);
  }

  byte[] metadata(@Nullable String protocolName) {
    return protocolName == null
        ? NO_BYTES
        : profile.protocols().getOrDefault(protocolName, NO_BYTES);
  }

  /** Answers its SyncGroup, and tells whether there was one waiting. */
  boolean answerSync(SyncResult result) {
    Reply<SyncResult> reply = parkedSync;
    if (reply == null) {
      return false;
    }
    parkedSync = null;
    reply.send(result);
    return true;
  }
}
