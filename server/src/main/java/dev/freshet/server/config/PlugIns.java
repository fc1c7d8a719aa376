package dev.freshet.server.config;

import java.util.List;

/** Tells Kafka's own security classes, whose work Freshet does, from those that it cannot load. */
public final class PlugIns {
  /** Keys that mean nothing here as long as they name a class of Kafka's. */
  private static final List<String> UNREAD_KEYS =
      List.of(
          "security.providers",
          "group.streams.topology.description.plugin.class",
          "sasl.login.class",
          "sasl.login.callback.handler.class",
          "sasl.client.callback.handler.class",
          "sasl.oauthbearer.jwt.retriever.class",
          "sasl.oauthbearer.jwt.validator.class");

  private PlugIns() {}

  public static boolean isKafkas(String className) {
    return className.startsWith("org.apache.kafka.");
  }

  /** Fails if one of those keys, with whichever prefix, names another class. */
  static void refuseUnread(String key, String value) throws ConfigException {
    for (String unread : UNREAD_KEYS) {
      if (key.endsWith(unread) && !value.isEmpty() && !isKafkas(value)) {
        throw refusal(key, value);
      }
    }
  }

  static ConfigException refusal(String key, String className) {
    return ConfigException.unsupported(
        key, className, "Freshet loads no plug-ins. Remove the setting to run without");
  }
}
