package dev.freshet.server.quorum;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node says of itself.
 *
 * @param session drawn at each start, which tells a node from one that runs on a copy of its disk
 * @param clusterId that of its data or else of its settings; empty if neither has one
 * @param quorumIds the ids of the controllers that its settings list; empty until it knows them all
 * @param charter null unless the stage is FORMED
 */
record Greeting(
    Member member,
    long session,
    Stage stage,
    String clusterId,
    List<Integer> quorumIds,
    @Nullable Charter charter,
    boolean hasLeader) {
  enum Stage {
    /** It has never belonged to a cluster. */
    EMPTY,
    /** It has the metadata of a single node, on which a cluster can be founded. */
    SINGLE,
    /** It has data of a cluster, but has lost the metadata. */
    ADRIFT,
    FORMED
  }

  static Greeting read(In in) {
    return new Greeting(
        Member.read(in),
        in.int64(),
        Stage.valueOf(in.text()),
        in.text(),
        in.list(In::int32),
        in.flag() ? Charter.read(in) : null,
        in.flag());
  }

  byte[] toBytes() {
    Out out = new Out().text(member.toString()).int64(session).text(stage.name()).text(clusterId);
    out.list(quorumIds, (id, to) -> to.int32(id)).flag(charter != null);
    if (charter != null) {
      charter.write(out);
    }
    return out.flag(hasLeader).toBytes();
  }
}
