package dev.freshet.server.quorum;

import java.util.List;

/**
 * What a controller tells those who watch it. Only a leader speaks of a term, and only of its own.
 *
 * @param term in which it leads; {@link #NO_TERM} if it does not
 */
record View(int nodeId, long term, List<Member> voters) {
  static final long NO_TERM = -1;

  static View read(In in) {
    return new View(in.int32(), in.int64(), in.list(Member::read));
  }

  boolean leads() {
    return term != NO_TERM;
  }

  byte[] toBytes() {
    return new Out().int32(nodeId).int64(term).list(voters, Member::write).toBytes();
  }
}
