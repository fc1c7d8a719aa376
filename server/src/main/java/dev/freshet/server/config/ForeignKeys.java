package dev.freshet.server.config;

import static dev.freshet.server.config.ConfigException.printable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Decides about the keys in a broker's file that are not in Freshet's table. */
final class ForeignKeys {
  /**
   * A key of Kafka's that it would be unsafe to ignore.
   *
   * @param harmless the value, besides none, with which the key asks for nothing
   * @param lack what Freshet has not, in words that can follow "Freshet has no"
   */
  record Refused(String key, String harmless, String lack) {}

  private static final String DELEGATION_SECRET = "delegation.token.secret.key";
  private static final String NO_LIMIT = "2147483647";

  static final List<Refused> REFUSED =
      List.of(
          new Refused("create.topic.policy.class.name", "", "policy plug-ins"),
          new Refused("alter.config.policy.class.name", "", "policy plug-ins"),
          new Refused("client.quota.callback.class", "", "quota plug-ins"),
          new Refused(DELEGATION_SECRET, "", "delegation tokens"),
          new Refused("max.connection.creation.rate", NO_LIMIT, "limit on the connection rate"),
          new Refused("listener.name.*.max.connections", NO_LIMIT, "limits per listener"),
          new Refused(
              "listener.name.*.max.connection.creation.rate", NO_LIMIT, "limits per listener"),
          new Refused("cordoned.log.dirs", "", "cordoning of data folders"),
          new Refused("remote.log.storage.system.enable", "false", "remote storage"),
          new Refused("config.providers", "", "config providers"),
          new Refused("zookeeper.connect", "", "ZooKeeper mode"));

  private static final String LISTENER_PREFIX = "listener.name.";
  private static final int MAX_NAMED_KEYS = 500;

  private ForeignKeys() {}

  /** Fails on a key that must not be ignored. */
  static void refuseUnsafe(Map<String, String> settings) throws ConfigException {
    for (Map.Entry<String, String> entry : settings.entrySet()) {
      refuseIfUnsafe(entry.getKey(), entry.getValue().strip());
      PlugIns.refuseUnread(entry.getKey(), entry.getValue().strip());
    }
  }

  /** Checks the keys of single listeners, and gives the log lines about those that mean nothing. */
  static List<String> check(Map<String, String> settings, Listeners listeners)
      throws ConfigException {
    var ignored = new ArrayList<String>();
    for (Map.Entry<String, String> entry : settings.entrySet()) {
      ListenerKey ofListener = ListenerKey.parse(entry.getKey());
      if (ofListener != null) {
        ofListener.requireLowerCase(listeners);
      }
      if (ofListener != null && listeners.isPrefixName(ofListener.listener())) {
        ofListener.setting().parse(entry.getValue());
      } else if (BrokerSettings.TABLE.find(entry.getKey()) == null) {
        ignored.add(entry.getKey());
      }
    }
    if (ignored.isEmpty()) {
      return List.of();
    }
    // Values stay out of the log: an unknown key may hold a password.
    var line = new StringJoiner(", ", "Ignoring settings that have no meaning in Freshet: ", "");
    int hidden = 0;
    for (String key : ignored.subList(0, Math.min(ignored.size(), MAX_NAMED_KEYS))) {
      if (isBase64(key) && likelyMeant(key) == null) {
        hidden++;
      } else {
        line.add(withSuggestion(key));
      }
    }
    if (hidden > 0) {
      line.add(hidden + " that look like lines of PEM text (end each with a backslash)");
    }
    if (ignored.size() > MAX_NAMED_KEYS) {
      line.add("and " + (ignored.size() - MAX_NAMED_KEYS) + " more");
    }
    return List.of(line.toString());
  }

  /** Each line of a private key that was pasted as it is becomes a key of the file. */
  private static boolean isBase64(String key) {
    return key.matches("[A-Za-z0-9+/]++") && !key.matches("[a-z]++");
  }

  /** The key, fit for a message, and after it the broker setting that was likely meant. */
  static String withSuggestion(String key) {
    String meant = likelyMeant(key);
    return printable(key) + (meant == null ? "" : " (did you mean " + meant + "?)");
  }

  private static void refuseIfUnsafe(String key, String value) throws ConfigException {
    int afterName =
        key.startsWith(LISTENER_PREFIX) ? key.indexOf('.', LISTENER_PREFIX.length()) : -1;
    String general = afterName < 0 ? key : LISTENER_PREFIX + "*" + key.substring(afterName);
    for (Refused refused : REFUSED) {
      if (refused.key().equals(general)
          && !value.isEmpty()
          && !value.equalsIgnoreCase(refused.harmless())) {
        throw ConfigException.unsupported(
            key,
            key.equals(DELEGATION_SECRET) ? "..." : value,
            "Freshet has no " + refused.lack() + ". Remove the setting to run without");
      }
    }
  }

  private static @Nullable String likelyMeant(String key) {
    Setting<?> ofTopics = TopicSettings.TABLE.find(key);
    if (ofTopics != null && !ofTopics.synonyms().isEmpty()) {
      return ofTopics.synonyms().get(0).setting().name();
    }
    var known = new ArrayList<String>();
    for (Setting<?> setting : BrokerSettings.all()) {
      known.add(setting.name());
    }
    for (Refused refused : REFUSED) {
      known.add(refused.key());
    }
    return known.contains(key) ? null : Spelling.nearest(key, known);
  }
}
