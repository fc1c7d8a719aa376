package dev.freshet.server.config;

import java.util.Map;

/** The broker settings of share groups. {@link BrokerSettings} lists them. */
public final class ShareGroupSettings {
  static final Table TABLE = new Table();

  public static final TimingSettings TIMING = new TimingSettings(TABLE, "share");

  private ShareGroupSettings() {}

  static void check(Values broker) throws ConfigException {
    TIMING.check(broker);
  }

  static void checkGroup(Values broker, Map<String, String> groupConfigs) throws ConfigException {
    TIMING.checkGroup(broker, groupConfigs);
  }
}
