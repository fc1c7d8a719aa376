package dev.freshet.server.config;

import static dev.freshet.server.config.Setting.Trait.DYNAMIC;
import static dev.freshet.server.config.Types.ints;
import static dev.freshet.server.config.Types.listOf;
import static dev.freshet.server.config.Types.oneOf;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The broker settings of groups that use the consumer protocol. {@link BrokerSettings} lists them.
 */
public final class ConsumerGroupSettings {
  static final Table TABLE = new Table();

  public static final Setting<List<String>> ASSIGNORS =
      TABLE.add(
          "group.consumer.assignors",
          listOf(oneOf("uniform", "range")),
          List.of("uniform", "range"),
          "The assignors that members may ask for. The first is the default.");
  public static final Setting<Integer> MAX_SIZE =
      TABLE.add(
          "group.consumer.max.size",
          ints(1),
          Integer.MAX_VALUE,
          "The most members of one consumer group.");
  public static final Setting<String> MIGRATION_POLICY =
      TABLE.add(
          "group.consumer.migration.policy",
          new Policy(),
          "bidirectional",
          "Whether a group with members may change from the classic protocol, and back.");

  static final Bounded SESSION_TIMEOUT =
      new Bounded(
          TABLE.add(
              "group.consumer.session.timeout.ms",
              ints(1),
              45_000,
              "How long a silent member stays in a consumer group."),
          TABLE.add(
              "group.consumer.min.session.timeout.ms",
              ints(1),
              45_000,
              "The least `consumer.session.timeout.ms` of a group."),
          TABLE.add(
              "group.consumer.max.session.timeout.ms",
              ints(1),
              60_000,
              "The greatest `consumer.session.timeout.ms` of a group."));
  static final Bounded HEARTBEAT_INTERVAL =
      new Bounded(
          TABLE.add(
              "group.consumer.heartbeat.interval.ms",
              ints(1),
              5000,
              "How often the members of a settled consumer group send a heartbeat."),
          TABLE.add(
              "group.consumer.min.heartbeat.interval.ms",
              ints(1),
              5000,
              "The least `consumer.heartbeat.interval.ms` of a group."),
          TABLE.add(
              "group.consumer.max.heartbeat.interval.ms",
              ints(1),
              15_000,
              "The greatest `consumer.heartbeat.interval.ms` of a group."));
  static final Bounded ASSIGNMENT_INTERVAL =
      new Bounded(
          TABLE.add(
              "group.consumer.assignment.interval.ms",
              ints(0),
              1000,
              "The least time between two assignments of a group with over 1,000 members and partitions together.",
              DYNAMIC),
          TABLE.add(
              "group.consumer.min.assignment.interval.ms",
              ints(0),
              0,
              "The least `consumer.assignment.interval.ms` of a group."),
          TABLE.add(
              "group.consumer.max.assignment.interval.ms",
              ints(0),
              15_000,
              "The greatest `consumer.assignment.interval.ms` of a group."));

  private static final List<Bounded> BOUNDED =
      List.of(SESSION_TIMEOUT, HEARTBEAT_INTERVAL, ASSIGNMENT_INTERVAL);

  private ConsumerGroupSettings() {}

  /**
   * A broker setting that a group may override within two others, under its name without "group.".
   */
  record Bounded(Setting<Integer> byDefault, Setting<Integer> min, Setting<Integer> max) {
    String groupConfigName() {
      return byDefault.name().substring("group.".length());
    }

    /** The bounds may have changed since the group's config was checked. */
    int inForce(Values broker, Map<String, String> groupConfigs) {
      String text = groupConfigs.get(groupConfigName());
      Integer own = text == null ? null : byDefault.parseStored(text);
      return Math.max(
          broker.get(min), Math.min(broker.get(max), own != null ? own : broker.get(byDefault)));
    }
  }

  static void check(Values broker) throws ConfigException {
    if (broker.get(ASSIGNORS).isEmpty()) {
      throw ConfigException.invalid(ASSIGNORS.name(), "", "name at least one of uniform and range");
    }
    for (Bounded setting : BOUNDED) {
      broker.requireOrdered(setting.min(), setting.byDefault());
      broker.requireOrdered(setting.byDefault(), setting.max());
    }
    checkHeartbeatFits(HEARTBEAT_INTERVAL.byDefault().name(), broker, Map.of());
  }

  /** Checks a group's configs, each of which is a valid number, against the broker's bounds. */
  static void checkGroup(Values broker, Map<String, String> groupConfigs) throws ConfigException {
    for (Bounded setting : BOUNDED) {
      String text = groupConfigs.get(setting.groupConfigName());
      if (text != null
          && setting.byDefault().parse(text) != setting.inForce(broker, groupConfigs)) {
        throw ConfigException.invalid(
            setting.groupConfigName(),
            text,
            "use a whole number from %d to %d, the bounds in %s and %s"
                .formatted(
                    broker.get(setting.min()),
                    broker.get(setting.max()),
                    setting.min(),
                    setting.max()));
      }
    }
    checkHeartbeatFits(HEARTBEAT_INTERVAL.groupConfigName(), broker, groupConfigs);
  }

  private static void checkHeartbeatFits(
      String key, Values broker, Map<String, String> groupConfigs) throws ConfigException {
    int intervalMs = HEARTBEAT_INTERVAL.inForce(broker, groupConfigs);
    int timeoutMs = SESSION_TIMEOUT.inForce(broker, groupConfigs);
    if (intervalMs >= timeoutMs) {
      throw ConfigException.invalid(
          key,
          Integer.toString(intervalMs),
          "use less than the session timeout, which is " + timeoutMs);
    }
  }

  /** Kafka takes these in either case. */
  private static final class Policy extends ValueType<String> {
    private final ValueType<String> names =
        oneOf("bidirectional", "upgrade", "downgrade", "disabled");

    Policy() {
      super(Kind.STRING);
    }

    @Override
    public String expected() {
      return names.expected();
    }

    @Override
    @Nullable String read(String text) {
      return names.read(text.toLowerCase(Locale.ROOT));
    }
  }
}
