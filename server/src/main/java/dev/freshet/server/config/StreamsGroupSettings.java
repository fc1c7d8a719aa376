package dev.freshet.server.config;

import java.util.Map;

/** The broker settings of streams groups. {@link BrokerSettings} lists them. */
public final class StreamsGroupSettings {
  static final Table TABLE = new Table();

  public static final TimingSettings TIMING = new TimingSettings(TABLE, "streams");

  private StreamsGroupSettings() {}

  static void check(Values broker) throws ConfigException {
    TIMING.check(broker);
  }

  static void checkGroup(Values broker, Map<String, String> groupConfigs) throws ConfigException {
    TIMING.checkGroup(broker, groupConfigs);
  }
}
