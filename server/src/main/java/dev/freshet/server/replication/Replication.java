package dev.freshet.server.replication;

import dev.freshet.server.client.Peers;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ReplicationSettings;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.IsrChange;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.partition.Leadership;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.RareLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.slf4j.LoggerFactory;

/**
 * A broker's part in replication: the fetchers of its followers, and the clockwork of its leaders.
 */
public final class Replication implements AutoCloseable {
  private static final long TICK_MS = 100;

  /** Time in which this broker itself stood still does not count against its followers. */
  private static final long MAX_STEP_MS = 500;

  private final Controller controller;
  private final FollowerTools tools;
  private final Map<Integer, Fetcher> fetchers = new ConcurrentHashMap<>();

  /** The offline replicas that the controller has been told of. */
  private final Set<Partition> reported = ConcurrentHashMap.newKeySet();

  private volatile boolean proposing;
  private volatile boolean closed;
  private long lastTickMs;

  private Replication(Controller controller, FollowerTools tools) {
    this.controller = controller;
    this.tools = tools;
  }

  /**
   * Starts replication, before the broker registers under an epoch.
   *
   * @param fetches for fetches alone, which wait at the leader
   * @param pool may block
   * @param clock real time, whatever a test does to the broker's
   */
  public static Replication start(
      Controller controller,
      Partitions partitions,
      long brokerEpoch,
      Peers fetches,
      Peers peers,
      Executor pool,
      Clock clock) {
    var throttle =
        new Throttle(
            () ->
                controller.image().brokerConfig().get(ReplicationSettings.FOLLOWER_THROTTLED_RATE),
            clock);
    var faults = new RareLog(LoggerFactory.getLogger(Replication.class), clock);
    BrokerConfig config = controller.image().brokerConfig();
    var replication =
        new Replication(
            controller,
            new FollowerTools(
                config, brokerEpoch, partitions, fetches, peers, throttle, pool, clock, faults));
    partitions.joinCluster(brokerEpoch, replication::follow);
    replication.lastTickMs = clock.monotonicMs();
    replication.tickSoon();
    return replication;
  }

  private void follow(Partition partition) {
    if (!closed) {
      fetchers
          .computeIfAbsent(partition.image().leader(), id -> new Fetcher(id, tools))
          .add(partition);
    }
  }

  /** A tick does no I/O, so it runs on the clock's thread, where a stalled disk cannot delay it. */
  private void tickSoon() {
    if (!closed) {
      tools.clock().schedule(TICK_MS, this::tick);
    }
  }

  private void tick() {
    tickSoon();
    long nowMs = tools.clock().monotonicMs();
    long elapsedMs = Math.min(MAX_STEP_MS, nowMs - lastTickMs);
    lastTickMs = nowMs;
    MetadataImage image = controller.image();
    long maxLagMs = tools.config().get(ReplicationSettings.LAG_TIME_MAX_MS);
    boolean mayPropose = !proposing;
    List<IsrChange> changes = new ArrayList<>();
    reported.removeIf(Partition::isOver);
    for (Partition partition : tools.partitions().all()) {
      Leadership leadership = partition.leadership();
      if (leadership != null) {
        leadership.elapse(elapsedMs, image);
      }
      if (!partition.log().isOnline()) {
        reportFailed(partition);
      } else if (leadership != null && mayPropose && !partition.isOver()) {
        IsrChange change = leadership.propose(image, maxLagMs);
        if (change != null) {
          changes.add(change);
        }
      }
    }
    propose(changes);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Leaders learn the outcome from the metadata.
  private void propose(List<IsrChange> changes) {
    if (!changes.isEmpty()) {
      proposing = true;
      controller.alterIsr(changes).whenComplete((errors, failure) -> proposing = false);
    }
  }

  private void reportFailed(Partition partition) {
    if (!partition.isOver() && partition.role() != Partition.Role.IDLE && reported.add(partition)) {
      Place place = Place.of(partition);
      controller.replicaFailed(place.topicId(), place.partition());
    }
  }

  @Override
  public void close() {
    closed = true;
    fetchers.values().forEach(Fetcher::close);
  }
}
