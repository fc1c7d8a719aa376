package dev.freshet.server.config;

import java.util.Map;

/** The times in force for one consumer group: its own configs, or else the broker's settings. */
public record ConsumerGroupTiming(
    int sessionTimeoutMs, int heartbeatIntervalMs, int assignmentIntervalMs) {
  public static ConsumerGroupTiming of(BrokerConfig broker, Map<String, String> groupConfigs) {
    return new ConsumerGroupTiming(
        ConsumerGroupSettings.SESSION_TIMEOUT.inForce(broker.values(), groupConfigs),
        ConsumerGroupSettings.HEARTBEAT_INTERVAL.inForce(broker.values(), groupConfigs),
        ConsumerGroupSettings.ASSIGNMENT_INTERVAL.inForce(broker.values(), groupConfigs));
  }
}
