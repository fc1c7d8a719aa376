package dev.freshet.server.config;

import java.util.Map;

/**
 * A broker setting that a group may override within two others, under its name without "group.".
 */
public record Bounded(Setting<Integer> byDefault, Setting<Integer> min, Setting<Integer> max) {

  /** The bounds may have changed since the group's config was checked. */
  public int inForce(BrokerConfig broker, Map<String, String> groupConfigs) {
    return inForce(broker.values(), groupConfigs);
  }

  String groupConfigName() {
    return byDefault.name().substring("group.".length());
  }

  int inForce(Values broker, Map<String, String> groupConfigs) {
    String text = groupConfigs.get(groupConfigName());
    Integer own = text == null ? null : byDefault.parseStored(text);
    return Math.max(
        broker.get(min), Math.min(broker.get(max), own != null ? own : broker.get(byDefault)));
  }

  void check(Values broker) throws ConfigException {
    broker.requireOrdered(min, byDefault);
    broker.requireOrdered(byDefault, max);
  }

  /** Checks a group's config, which is a valid number, against the broker's bounds. */
  void checkGroup(Values broker, Map<String, String> groupConfigs) throws ConfigException {
    String text = groupConfigs.get(groupConfigName());
    if (text != null && byDefault.parse(text) != inForce(broker, groupConfigs)) {
      throw ConfigException.invalid(
          groupConfigName(),
          text,
          "use a whole number from %d to %d, the bounds in %s and %s"
              .formatted(broker.get(min), broker.get(max), min, max));
    }
  }
}
