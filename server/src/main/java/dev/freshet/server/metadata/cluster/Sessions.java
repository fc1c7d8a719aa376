package dev.freshet.server.metadata.cluster;

import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.MetadataImage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the leading node has heard from brokers. Silence is counted in ticks, so time in which this
 * node itself was stalled expires nobody. Its monitor guards its state.
 */
final class Sessions {
  private final long timeoutMs;
  private final long heartbeatMs;
  private final Probe probe;
  private final Map<Integer, Session> byNode = new HashMap<>();

  /** The time that has counted so far. */
  private long nowMs;

  private static final class Session {
    final long epoch;
    long heardMs;
    long heartbeats;
    long nextProbeMs;
    boolean probing;
    boolean refused;

    /** Whether it has outlived a refusal, so that its address is not one that this node can use. */
    boolean probeMisleads;

    boolean wantsIn;
    long rivalEpoch;
    long rivalSinceMs;

    Session(long epoch, long nowMs) {
      this.epoch = epoch;
      this.heardMs = nowMs;
    }
  }

  Sessions(long timeoutMs, long heartbeatMs, Probe probe) {
    this.timeoutMs = timeoutMs;
    this.heartbeatMs = heartbeatMs;
    this.probe = probe;
  }

  /** A broker that this node has not met gets a whole session, but is probed at once. */
  private Session of(BrokerImage broker) {
    Session session = byNode.get(broker.nodeId());
    if (session == null || session.epoch != broker.epoch()) {
      session = new Session(broker.epoch(), nowMs);
      byNode.put(broker.nodeId(), session);
    }
    return session;
  }

  synchronized void heard(BrokerImage broker, boolean wantsIn) {
    Session session = of(broker);
    session.heardMs = nowMs;
    session.heartbeats++;
    session.nextProbeMs = nowMs + heartbeatMs * 3 / 2;
    session.probeMisleads |= session.refused;
    session.refused = false;
    session.wantsIn = wantsIn;
  }

  /** Lets time pass, and probes the brokers that are late. */
  synchronized void tick(long elapsedMs, MetadataImage image) {
    nowMs += elapsedMs;
    byNode.keySet().removeIf(nodeId -> image.broker(nodeId) == null);
    for (BrokerImage broker : image.brokers()) {
      Session session = of(broker);
      if (isAlive(broker)
          && nowMs >= session.nextProbeMs
          && !session.probing
          && !session.probeMisleads) {
        long heartbeats = session.heartbeats;
        session.probing = true;
        session.nextProbeMs = nowMs + heartbeatMs / 2;
        var unused =
            probe
                .isRefused(broker)
                .exceptionally(failure -> false)
                .thenAccept(refused -> probed(session, heartbeats, refused));
      }
    }
  }

  private synchronized void probed(Session session, long heartbeatsBefore, boolean refused) {
    session.probing = false;
    session.refused = refused && session.heartbeats == heartbeatsBefore;
  }

  synchronized boolean isAlive(BrokerImage broker) {
    Session session = of(broker);
    return broker.state() != BrokerImage.State.STOPPED
        && !session.refused
        && nowMs - session.heardMs <= timeoutMs;
  }

  /** Whether a broker has gone on sending heartbeats well after a rival first claimed its id. */
  synchronized boolean outlives(BrokerImage broker, long rivalEpoch) {
    Session session = of(broker);
    if (session.rivalEpoch != rivalEpoch) {
      session.rivalEpoch = rivalEpoch;
      session.rivalSinceMs = nowMs;
    }
    return session.heardMs - session.rivalSinceMs > timeoutMs / 2;
  }

  /** The brokers that should be fenced or let in, each in its new state. */
  synchronized List<BrokerImage> dueChanges(MetadataImage image) {
    List<BrokerImage> changes = new ArrayList<>();
    for (BrokerImage broker : image.brokers()) {
      boolean alive = isAlive(broker);
      if (broker.isLive() && !alive) {
        changes.add(
            broker.in(broker.isStopping() ? BrokerImage.State.STOPPED : BrokerImage.State.FENCED));
      } else if (broker.state() == BrokerImage.State.FENCED && alive && of(broker).wantsIn) {
        changes.add(broker.in(BrokerImage.State.ACTIVE));
      }
    }
    return changes;
  }
}
