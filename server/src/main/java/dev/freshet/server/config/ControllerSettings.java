package dev.freshet.server.config;

import static dev.freshet.server.config.Types.FLAG;
import static dev.freshet.server.config.Types.ints;
import static dev.freshet.server.config.Types.longs;

/** The settings of failover and leadership in a cluster. {@link BrokerSettings} lists them. */
public final class ControllerSettings {
  static final Table TABLE = new Table();

  public static final Setting<Integer> HEARTBEAT_INTERVAL_MS =
      TABLE.add(
          "broker.heartbeat.interval.ms",
          ints(1),
          200,
          "The time between a broker's heartbeats, but at most a quarter of its session.");
  public static final Setting<Integer> SESSION_TIMEOUT_MS =
      TABLE.add(
          "broker.session.timeout.ms",
          ints(1),
          2500,
          "How long the controller waits for a silent broker before it moves that one's leaderships.");
  public static final Setting<Boolean> CONTROLLED_SHUTDOWN_ENABLE =
      TABLE.add(
          "controlled.shutdown.enable",
          FLAG,
          true,
          "Whether a broker hands its leaderships over before it stops.");
  public static final Setting<Boolean> AUTO_LEADER_REBALANCE_ENABLE =
      TABLE.add(
          "auto.leader.rebalance.enable",
          FLAG,
          true,
          "Whether leadership returns to a partition's first replica once that is in sync.");
  public static final Setting<Long> LEADER_IMBALANCE_CHECK_INTERVAL_SECONDS =
      TABLE.add(
          "leader.imbalance.check.interval.seconds",
          longs(1),
          5L,
          "How often the controller looks for such partitions.");

  private ControllerSettings() {}

  public static int heartbeatIntervalMs(BrokerConfig config) {
    int mostMs = Math.max(1, config.get(SESSION_TIMEOUT_MS) / 4);
    return Math.min(config.get(HEARTBEAT_INTERVAL_MS), mostMs);
  }
}
