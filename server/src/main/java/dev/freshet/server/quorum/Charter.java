package dev.freshet.server.quorum;

import java.util.List;
import java.util.UUID;
import org.apache.kafka.common.Uuid;
import org.apache.ratis.protocol.RaftGroupId;

/**
 * What was settled when a cluster formed.
 *
 * @param groupId random, and so different for two clusters that were given the same cluster id
 * @param founders the first voters
 */
record Charter(String clusterId, Uuid groupId, List<Member> founders) {
  static Charter read(In in) {
    return new Charter(in.text(), in.id(), in.list(Member::read));
  }

  void write(Out out) {
    out.text(clusterId).id(groupId).list(founders, Member::write);
  }

  RaftGroupId raftGroupId() {
    return RaftGroupId.valueOf(
        new UUID(groupId.getMostSignificantBits(), groupId.getLeastSignificantBits()));
  }
}
