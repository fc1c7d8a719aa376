package dev.freshet.server.quorum;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.config.Address;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.jspecify.annotations.Nullable;

/**
 * A node with one particular store.
 *
 * @param directoryId that of the data folder with the store, as in its meta.properties
 * @param incarnation drawn whenever the store starts empty. It is part of the name under which the
 *     node votes, so one that has forgotten its votes and entries is a stranger to Raft.
 * @param address of its controller listener; null for a node that is only a broker
 */
record Member(int nodeId, Uuid directoryId, long incarnation, @Nullable Address address) {
  static Member of(RaftPeer peer) {
    return parse(peer.getId() + "@" + peer.getAddress());
  }

  /** Reads what {@link #toString} wrote. */
  static Member parse(String text) {
    String[] parts = text.split("[.@]", 4);
    if (parts.length < 4) {
      throw new IllegalArgumentException("Not a member of a cluster");
    }
    return new Member(
        Integer.parseInt(parts[0]),
        Uuid.fromString(parts[1]),
        Long.parseUnsignedLong(parts[2], 16),
        Address.parse(parts[3]));
  }

  static Member read(In in) {
    return parse(in.text());
  }

  void write(Out out) {
    out.text(toString());
  }

  /** What tells stores apart. A node keeps it when its address changes. */
  String name() {
    return nodeId + "." + directoryId + "." + Long.toHexString(incarnation);
  }

  boolean isAmong(List<Member> members) {
    return members.stream().anyMatch(other -> other.name().equals(name()));
  }

  RaftPeerId raftId() {
    return RaftPeerId.valueOf(name());
  }

  RaftPeer raftPeer() {
    return RaftPeer.newBuilder().setId(raftId()).setAddress(controllerAddress().toString()).build();
  }

  Address controllerAddress() {
    return requireNonNull(address);
  }

  @Override
  public String toString() {
    return name() + "@" + (address == null ? "" : address);
  }
}
