package dev.freshet.server.api;

import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.security.acl.Access;
import dev.freshet.server.security.acl.Authorizer;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/** Every API that the broker serves. The same rows route requests and answer ApiVersions. */
public final class ApiTable {
  public static final int PRODUCE_KEY = 0;
  public static final int API_VERSIONS_KEY = 18;

  /** Served only between brokers, and so left out of ApiVersions. */
  public static final int ENVELOPE_KEY = 58;

  /** The APIs that write or keep a session alive, and so gain from not waiting. */
  private static final Set<String> STARTING_EARLY =
      Set.of(
          "Produce",
          "OffsetCommit",
          "TxnOffsetCommit",
          "JoinGroup",
          "SyncGroup",
          "Heartbeat",
          "LeaveGroup",
          "ConsumerGroupHeartbeat",
          "StreamsGroupHeartbeat",
          "ShareGroupHeartbeat",
          // Brokers have only one of these under way for each state, so none can overtake another.
          "InitializeShareGroupState",
          "ReadShareGroupState",
          "WriteShareGroupState",
          "DeleteShareGroupState",
          "ReadShareGroupStateSummary");

  private final BitSet earlyKeys = new BitSet();
  private final Map<Integer, Api<?>> byKey = new TreeMap<>();
  private final ApiVersionsHandler apiVersions;
  private final Authorizer authorizer;

  /** Adds ApiVersions to the given rows. With an authorizer, puts each handler behind its guard. */
  public ApiTable(List<Api<?>> apis, Supplier<MetadataImage> image, Authorizer authorizer) {
    this.authorizer = authorizer;
    apiVersions = new ApiVersionsHandler(byKey.values(), image);
    add(apiVersions.api());
    for (Api<?> api : apis) {
      add(authorizer == Authorizer.NONE ? api : GuardedHandler.around(api, image));
    }
  }

  private void add(Api<?> api) {
    earlyKeys.set(api.key(), STARTING_EARLY.contains(api.name()));
    if (byKey.put(api.key(), api) != null) {
      throw new IllegalArgumentException("Two handlers serve " + api.name());
    }
  }

  public Access accessOf(Peer peer) {
    return authorizer == Authorizer.NONE
        ? Access.ALL
        : authorizer.accessOf(peer.principal(), peer.address().getAddress());
  }

  public @Nullable Api<?> find(int key) {
    return byKey.get(key);
  }

  /**
   * Whether a request may start before earlier ones of its connection are answered. Any other
   * waits, or its answer could be older than the one before it: a consumer that learns an end
   * offset from a waiting Fetch, and then a lower one from ListOffsets, believes the lower.
   */
  public boolean startsEarly(int key) {
    return key >= 0 && earlyKeys.get(key);
  }

  /** In the order of their keys. */
  public List<Api<?>> all() {
    return List.copyOf(byKey.values());
  }

  /** The answer, to be sent in version 0, to an ApiVersions of a version that is not served. */
  public ApiMessage unsupportedApiVersions() {
    return apiVersions.unsupportedVersion();
  }
}
