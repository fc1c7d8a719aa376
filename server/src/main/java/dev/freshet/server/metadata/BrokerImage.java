package dev.freshet.server.metadata;

import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A broker's latest registration, and how it stands.
 *
 * @param endpoints by listener name
 * @param directories the paths of its data folders, by directory id
 * @param epoch tells this start from every other; 0 on a single node. It is random, and a follower
 *     proves itself with it, so no client may see it
 */
public record BrokerImage(
    int nodeId,
    Map<String, Endpoint> endpoints,
    @Nullable String rack,
    Map<Uuid, String> directories,
    long epoch,
    State state,
    Traits traits) {

  /** The metadata log stores their names. */
  public enum State {
    /** Starting, or silent. It leads nothing and is in no in-sync set. */
    FENCED,
    ACTIVE,
    /** It still serves, but leads only what nobody else can. */
    STOPPING,
    /** Fenced until it registers again. */
    STOPPED
  }

  /**
   * What other nodes must know of a broker's own file.
   *
   * @param minInSyncReplicas its default for topics
   * @param flushMessages its default for topics
   * @param syncedLess whether, since it registered, it may have synced less than configs now say
   */
  public record Traits(
      String interBrokerListener, int minInSyncReplicas, long flushMessages, boolean syncedLess) {
    /** Those of a single node, which tells nobody. */
    public static final Traits UNTOLD = new Traits("", 1, 1, true);
  }

  public BrokerImage {
    endpoints = Map.copyOf(endpoints);
    directories = Map.copyOf(directories);
  }

  /** A single node, which is active from the moment that it registers. */
  public BrokerImage(
      int nodeId,
      Map<String, Endpoint> endpoints,
      @Nullable String rack,
      Map<Uuid, String> directories) {
    this(nodeId, endpoints, rack, directories, 0, State.ACTIVE, Traits.UNTOLD);
  }

  /** Whether it is not fenced, so that clients are told of it. */
  public boolean isLive() {
    return state == State.ACTIVE || state == State.STOPPING;
  }

  public boolean isStopping() {
    return state == State.STOPPING;
  }

  /** Whether it may take up leadership and join in-sync sets. */
  public boolean isActive() {
    return state == State.ACTIVE;
  }

  public BrokerImage in(State next) {
    return new BrokerImage(nodeId, endpoints, rack, directories, epoch, next, traits);
  }

  BrokerImage havingSyncedLess() {
    var next =
        new Traits(
            traits.interBrokerListener, traits.minInSyncReplicas, traits.flushMessages, true);
    return new BrokerImage(nodeId, endpoints, rack, directories, epoch, state, next);
  }

  /** Leaves the epoch out, so that it cannot reach a log. */
  @Override
  public String toString() {
    return "broker " + nodeId + " (" + state + ") at " + endpoints;
  }
}
