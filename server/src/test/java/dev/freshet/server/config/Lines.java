package dev.freshet.server.config;

import java.util.HashMap;
import java.util.Map;

/** Settings written as {@code key=value}, with a semicolon between two. */
final class Lines {
  private Lines() {}

  static Map<String, String> of(String lines) {
    var settings = new HashMap<String, String>();
    for (String line : lines.split(";", -1)) {
      if (!line.isBlank()) {
        String[] keyAndValue = line.strip().split("=", 2);
        settings.put(keyAndValue[0], keyAndValue[1]);
      }
    }
    return settings;
  }

  static BrokerConfig broker(String lines) throws ConfigException {
    return BrokerConfig.parse(of(lines));
  }
}
