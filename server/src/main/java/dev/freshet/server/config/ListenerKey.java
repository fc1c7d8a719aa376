package dev.freshet.server.config;

import static dev.freshet.server.config.ConfigException.printable;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A key that sets something for one listener: {@code listener.name.external.ssl.client.auth}, or
 * with a mechanism {@code listener.name.external.plain.sasl.jaas.config}.
 *
 * @param listener as the key spells it
 * @param general the setting that it stands in for
 */
record ListenerKey(String key, String listener, Setting<?> general) {
  private static final String PREFIX = "listener.name.";

  static String prefixOf(String listenerName) {
    return PREFIX + listenerName.toLowerCase(Locale.ROOT) + ".";
  }

  /** Null if the key is of another form, or names nothing that a listener can set. */
  static @Nullable ListenerKey parse(String key) {
    int afterName = key.startsWith(PREFIX) ? key.indexOf('.', PREFIX.length()) : -1;
    if (afterName < 0) {
      return null;
    }
    String rest = key.substring(afterName + 1);
    Setting<?> general = find(rest);
    if (general == null) {
      general = SaslSettings.TABLE.find(rest.substring(rest.indexOf('.') + 1));
    }
    return general == null
        ? null
        : new ListenerKey(key, key.substring(PREFIX.length(), afterName), general);
  }

  /** The setting of that name, if it is one of TLS or SASL. */
  static @Nullable Setting<?> find(String name) {
    Setting<?> setting = SslSettings.TABLE.find(name);
    return setting != null ? setting : SaslSettings.TABLE.find(name);
  }

  /**
   * Kafka passes over any other spelling, and the listener goes without what it was meant to have.
   */
  void requireLowerCase(Listeners listeners) throws ConfigException {
    String lower = key.toLowerCase(Locale.ROOT);
    if (!key.equals(lower) && listeners.isPrefixName(listener.toLowerCase(Locale.ROOT))) {
      throw new ConfigException(
          "Cannot use "
              + printable(key)
              + ": write it in lower case, as "
              + printable(lower)
              + ".");
    }
  }

  /** A setting of this key's name, with the general one's type. */
  Setting<?> setting() {
    return general.forListenerAs(key);
  }
}
