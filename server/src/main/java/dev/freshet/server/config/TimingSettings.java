package dev.freshet.server.config;

import static dev.freshet.server.config.Setting.Trait.DYNAMIC;
import static dev.freshet.server.config.Types.ints;

import java.util.List;
import java.util.Map;

/** The broker settings that time one kind of group: consumer, share or streams. */
public final class TimingSettings {
  private final Table table;
  private final String kind;
  private final Bounded sessionTimeout;
  private final Bounded heartbeatInterval;
  private final Bounded assignmentInterval;

  /** Adds the settings to a table. */
  TimingSettings(Table table, String kind) {
    this.table = table;
    this.kind = kind;
    sessionTimeout =
        bounded(
            "session.timeout.ms",
            1,
            45_000,
            45_000,
            60_000,
            "How long a silent member stays in a " + kind + " group.");
    heartbeatInterval =
        bounded(
            "heartbeat.interval.ms",
            1,
            5000,
            5000,
            15_000,
            "How often the members of a settled " + kind + " group send a heartbeat.");
    assignmentInterval =
        bounded(
            "assignment.interval.ms",
            0,
            1000,
            0,
            15_000,
            "The least time between two assignments of a group with over 1,000 members and partitions together.",
            DYNAMIC);
  }

  /** The times in force for one group. */
  public GroupTiming inForce(BrokerConfig broker, Map<String, String> groupConfigs) {
    return new GroupTiming(
        sessionTimeout.inForce(broker, groupConfigs),
        heartbeatInterval.inForce(broker, groupConfigs),
        assignmentInterval.inForce(broker, groupConfigs));
  }

  void check(Values broker) throws ConfigException {
    for (Bounded setting : List.of(sessionTimeout, heartbeatInterval, assignmentInterval)) {
      setting.check(broker);
    }
    checkHeartbeatFits(heartbeatInterval.byDefault().name(), broker, Map.of());
  }

  void checkGroup(Values broker, Map<String, String> groupConfigs) throws ConfigException {
    for (Bounded setting : List.of(sessionTimeout, heartbeatInterval, assignmentInterval)) {
      setting.checkGroup(broker, groupConfigs);
    }
    checkHeartbeatFits(heartbeatInterval.groupConfigName(), broker, groupConfigs);
  }

  private void checkHeartbeatFits(String key, Values broker, Map<String, String> groupConfigs)
      throws ConfigException {
    int intervalMs = heartbeatInterval.inForce(broker, groupConfigs);
    int timeoutMs = sessionTimeout.inForce(broker, groupConfigs);
    if (intervalMs >= timeoutMs) {
      throw ConfigException.invalid(
          key,
          Integer.toString(intervalMs),
          "use less than the session timeout, which is " + timeoutMs);
    }
  }

  private Bounded bounded(
      String name,
      int floor,
      int byDefault,
      int min,
      int max,
      String meaning,
      Setting.Trait... traits) {
    String prefix = "group." + kind + ".";
    String ofGroup = " `" + kind + "." + name + "` of a group.";
    return new Bounded(
        table.add(prefix + name, ints(floor), byDefault, meaning, traits),
        table.add(prefix + "min." + name, ints(floor), min, "The least" + ofGroup),
        table.add(prefix + "max." + name, ints(floor), max, "The greatest" + ofGroup));
  }
}
