package dev.freshet.server.group.classic;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a member says about itself when it joins.
 *
 * @param instanceId set by a static member, which keeps its place across its own restarts
 * @param protocols opaque metadata by protocol name, in order of preference
 */
public record MemberProfile(
    @Nullable String instanceId,
    String clientId,
    String clientHost,
    int sessionTimeoutMs,
    int rebalanceTimeoutMs,
    Map<String, byte[]> protocols) {

  /** About what a member takes, whether or not its group has yet been stored with it. */
  long heapBytes() {
    long bytes = 600 + 4L * (clientId.length() + (instanceId == null ? 0 : instanceId.length()));
    for (Map.Entry<String, byte[]> protocol : protocols.entrySet()) {
      bytes += 200 + 2L * protocol.getKey().length() + protocol.getValue().length;
    }
    return bytes;
  }

  boolean hasSameProtocols(MemberProfile other) {
    return List.copyOf(protocols.keySet()).equals(List.copyOf(other.protocols.keySet()))
        && Arrays.deepEquals(protocols.values().toArray(), other.protocols.values().toArray());
  }

  /** The profile of a member that joins again. A request cannot change who the member is. */
  MemberProfile updatedBy(MemberProfile next) {
    return new MemberProfile(
        instanceId,
        clientId,
        clientHost,
        next.sessionTimeoutMs,
        next.rebalanceTimeoutMs,
        next.protocols);
  }
}
