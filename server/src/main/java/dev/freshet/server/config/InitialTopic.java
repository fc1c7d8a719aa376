package dev.freshet.server.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A topic that a broker makes sure of before it is ready.
 *
 * @param partitions how many, or -1 for the broker's default; the same for the replicas
 */
public record InitialTopic(
    String name, int partitions, int replicationFactor, Map<String, String> configs) {
  static final Setting<List<String>> SETTING =
      new Table()
          .add(
              "freshet.initial.topics",
              Types.LIST,
              List.of(),
              "Topics to create at each start if missing, as name:partitions:replicas[:compact].");

  /** Reads the setting, in which all after a topic's name may be left out. */
  public static List<InitialTopic> allOf(BrokerConfig config) throws ConfigException {
    List<InitialTopic> topics = new ArrayList<>();
    for (String item : config.get(SETTING)) {
      Matcher parts =
          Pattern.compile(
                  "([\\w.-]+)(?::([1-9]\\d{0,8})(?::([1-9]\\d{0,3})(?::(compact|delete))?)?)?")
              .matcher(item);
      if (!parts.matches()) {
        throw ConfigException.invalid(
            SETTING.name(), item, "write each topic as name:partitions:replicas[:compact]");
      }
      topics.add(
          new InitialTopic(
              parts.group(1),
              parts.group(2) == null ? -1 : Integer.parseInt(parts.group(2)),
              parts.group(3) == null ? -1 : Integer.parseInt(parts.group(3)),
              parts.group(4) == null ? Map.of() : Map.of("cleanup.policy", parts.group(4))));
    }
    return topics;
  }
}
