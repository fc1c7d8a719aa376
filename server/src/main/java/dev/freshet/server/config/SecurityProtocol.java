package dev.freshet.server.config;

import static dev.freshet.server.config.BrokerSettings.LISTENER_SECURITY_PROTOCOL_MAP;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How the connections of a listener are secured. */
public enum SecurityProtocol {
  PLAINTEXT,
  SSL,
  SASL_PLAINTEXT,
  SASL_SSL;

  static final String NAMES = "PLAINTEXT, SSL, SASL_PLAINTEXT, SASL_SSL";

  public boolean usesTls() {
    return this == SSL || this == SASL_SSL;
  }

  public boolean usesSasl() {
    return this == SASL_PLAINTEXT || this == SASL_SSL;
  }

  static @Nullable SecurityProtocol named(String name) {
    for (SecurityProtocol protocol : values()) {
      if (protocol.name().equalsIgnoreCase(name.strip())) {
        return protocol;
      }
    }
    return null;
  }

  /** Reads listener.security.protocol.map; the names come in upper case. */
  static Map<String, SecurityProtocol> byListener(Values values) throws ConfigException {
    var protocols = new HashMap<String, SecurityProtocol>();
    String key = LISTENER_SECURITY_PROTOCOL_MAP.name();
    String text = values.get(LISTENER_SECURITY_PROTOCOL_MAP);
    for (String pair : text.toUpperCase(Locale.ROOT).split(",", -1)) {
      if (pair.isBlank()) {
        continue;
      }
      int colon = pair.lastIndexOf(':');
      SecurityProtocol protocol = named(pair.substring(colon + 1));
      if (colon < 0 || protocol == null) {
        throw ConfigException.invalid(
            key, text, "use NAME:PROTOCOL pairs, each protocol one of " + NAMES);
      }
      if (protocols.put(pair.substring(0, colon).strip(), protocol) != null) {
        throw ConfigException.invalid(key, text, "name each listener once");
      }
    }
    return protocols;
  }
}
