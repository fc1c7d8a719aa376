package dev.freshet.server.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The TLS and SASL settings of one listener, or of a client. A key with the prefix of the mechanism
 * wins over one with the listener's, which wins over the plain key. Immutable.
 */
public final class ListenerConfig {
  private final String name;
  private final SecurityProtocol protocol;
  private final Map<String, String> texts;

  /** The strongest first; the last is empty. */
  private final List<String> prefixes;

  private ListenerConfig(
      String name, SecurityProtocol protocol, Map<String, String> texts, List<String> prefixes) {
    this.name = name;
    this.protocol = protocol;
    this.texts = texts;
    this.prefixes = prefixes;
  }

  static ListenerConfig of(String name, SecurityProtocol protocol, Map<String, String> texts) {
    return new ListenerConfig(name, protocol, texts, List.of(ListenerKey.prefixOf(name), ""));
  }

  /** Checks the properties of a Kafka client, and passes over those that are not about security. */
  public static ListenerConfig ofClient(Map<String, String> properties) throws ConfigException {
    String text = properties.getOrDefault("security.protocol", "PLAINTEXT");
    SecurityProtocol protocol = SecurityProtocol.named(text);
    if (protocol == null) {
      throw ConfigException.invalid(
          "security.protocol", text, "use one of " + SecurityProtocol.NAMES);
    }
    for (Map.Entry<String, String> property : properties.entrySet()) {
      Setting<?> setting = ListenerKey.find(property.getKey());
      if (setting != null) {
        setting.parse(property.getValue());
      }
    }
    return new ListenerConfig("", protocol, new HashMap<>(properties), List.of(""));
  }

  /** In upper case; empty for a client. */
  public String name() {
    return name;
  }

  public SecurityProtocol protocol() {
    return protocol;
  }

  /** This listener's settings for one SASL mechanism. */
  public ListenerConfig forMechanism(String mechanism) {
    var longer = new ArrayList<>(prefixes);
    longer.add(0, prefixes.get(0) + mechanism.toLowerCase(Locale.ROOT) + ".");
    return new ListenerConfig(name, protocol, texts, longer);
  }

  public <T> T get(Setting<T> setting) {
    String text = texts.get(keyOf(setting));
    T value = text == null ? null : setting.parseStored(text);
    return value == null ? setting.defaultValue() : value;
  }

  /** The key that gives a setting its value here; the plain one if none does. */
  public String keyOf(Setting<?> setting) {
    for (String prefix : prefixes) {
      if (texts.containsKey(prefix + setting.name())) {
        return prefix + setting.name();
      }
    }
    return setting.name();
  }

  /** The key that would set something here and nowhere else. */
  public String ownKeyOf(Setting<?> setting) {
    return prefixes.get(0) + setting.name();
  }

  public boolean hasOwn(Setting<?> setting) {
    return texts.containsKey(ownKeyOf(setting));
  }

  /** Whether clients are asked for a certificate: required, requested or none. */
  public String clientAuth() {
    // As in Kafka, a value that was meant for the SSL listeners does not burden SASL's clients.
    return protocol == SecurityProtocol.SASL_SSL && !hasOwn(SslSettings.CLIENT_AUTH)
        ? "none"
        : get(SslSettings.CLIENT_AUTH);
  }

  /** Whether clients of this listener can be anyone but User:ANONYMOUS. */
  public boolean authenticates() {
    return protocol.usesSasl() || (protocol.usesTls() && !clientAuth().equals("none"));
  }

  /** An error that names the key in force and, unless it is a secret, its value. */
  public <T> ConfigException invalid(Setting<T> setting, String remedy) {
    String text = setting.isSecret() ? null : setting.type().write(get(setting));
    return text == null
        ? new ConfigException("Cannot use " + keyOf(setting) + ": " + remedy + ".")
        : ConfigException.invalid(keyOf(setting), text, remedy);
  }

  /** Refuses a class of the user's, which Kafka would load, unless it is one of those named. */
  public void requireBuiltIn(Setting<Optional<String>> setting, String... simpleNames)
      throws ConfigException {
    String type = get(setting).orElse("");
    String simpleName = type.substring(type.lastIndexOf('.') + 1);
    if (!type.isEmpty() && !(PlugIns.isKafkas(type) && List.of(simpleNames).contains(simpleName))) {
      throw PlugIns.refusal(keyOf(setting), type);
    }
  }
}
