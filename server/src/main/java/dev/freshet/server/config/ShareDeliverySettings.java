package dev.freshet.server.config;

import java.util.Map;

/**
 * The broker settings by which share groups get their records. {@link BrokerSettings} lists them.
 */
public final class ShareDeliverySettings {
  static final Table TABLE = new Table();

  private ShareDeliverySettings() {}

  static void check(Values broker) throws ConfigException {}

  static void checkGroup(Values broker, Map<String, String> groupConfigs) throws ConfigException {}
}
