package dev.freshet.server.group.classic;

import java.util.List;

/** What another protocol needs in order to carry on a classic group that has members. */
public record Handover(int generation, String protocolType, List<Seat> seats) {
  /** A member, and the last assignment that its leader gave it, which is empty if none has. */
  @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
  public record Seat(String memberId, MemberProfile profile, byte[] assignment) {}
}
