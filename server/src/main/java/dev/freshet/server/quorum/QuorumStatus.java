package dev.freshet.server.quorum;

import dev.freshet.server.config.Address;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The quorum as its leader sees it. */
public record QuorumStatus(
    int leaderId, long term, long lastSequence, List<Replica> voters, List<Replica> observers) {
  /**
   * A node that follows the log. Its sequence and times are -1 if this leader has not heard from
   * it.
   *
   * @param address of its controller listener, if it has one
   */
  public record Replica(
      int nodeId,
      Uuid directoryId,
      @Nullable Address address,
      long sequence,
      long lastFetchMs,
      long lastCaughtUpMs) {
    static Replica read(In in) {
      return new Replica(
          in.int32(), in.id(), Address.parse(in.text()), in.int64(), in.int64(), in.int64());
    }

    void write(Out out) {
      out.int32(nodeId).id(directoryId).text(address == null ? "" : address.toString());
      out.int64(sequence).int64(lastFetchMs).int64(lastCaughtUpMs);
    }
  }

  static QuorumStatus read(In in) {
    return new QuorumStatus(
        in.int32(), in.int64(), in.int64(), in.list(Replica::read), in.list(Replica::read));
  }

  byte[] toBytes() {
    Out out = new Out().int32(leaderId).int64(term).int64(lastSequence);
    return out.list(voters, Replica::write).list(observers, Replica::write).toBytes();
  }
}
