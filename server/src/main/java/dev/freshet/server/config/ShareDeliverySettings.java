package dev.freshet.server.config;

import static dev.freshet.server.config.Setting.Trait.DYNAMIC;
import static dev.freshet.server.config.Types.FLAG;
import static dev.freshet.server.config.Types.TEXT;
import static dev.freshet.server.config.Types.ints;

import java.util.List;
import java.util.Map;

/**
 * The broker settings by which share groups get their records. {@link BrokerSettings} lists them.
 */
public final class ShareDeliverySettings {
  static final Table TABLE = new Table();

  public static final Bounded LOCK_DURATION =
      new Bounded(
          TABLE.add(
              "group.share.record.lock.duration.ms",
              ints(1000, 3_600_000),
              30_000,
              "How long a member of a share group holds a delivered record.",
              DYNAMIC),
          bound("min", "record.lock.duration.ms", ints(1000, 30_000), 15_000),
          bound("max", "record.lock.duration.ms", ints(30_000, 3_600_000), 60_000));
  public static final Bounded DELIVERY_LIMIT =
      new Bounded(
          TABLE.add(
              "group.share.delivery.count.limit",
              ints(2, 10),
              5,
              "The most deliveries of one record to a share group.",
              DYNAMIC),
          bound("min", "delivery.count.limit", ints(2, 5), 2),
          bound("max", "delivery.count.limit", ints(5, 25), 10));
  public static final Bounded MAX_LOCKS =
      new Bounded(
          TABLE.add(
              "group.share.partition.max.record.locks",
              ints(100, 10_000),
              2000,
              "How far a share group may get ahead of its oldest unfinished record in a partition.",
              DYNAMIC),
          bound("min", "partition.max.record.locks", ints(100, 2000), 100),
          bound("max", "partition.max.record.locks", ints(2000, 10_000), 4000));
  public static final Setting<Integer> MAX_SESSIONS =
      TABLE.add(
          "group.share.max.share.sessions",
          ints(1),
          2000,
          "The most share consumers that fetch from one broker.");
  public static final Setting<String> DEAD_LETTER_PREFIX =
      TABLE.add(
          "errors.deadletterqueue.topic.name.prefix",
          TEXT,
          "dlq.",
          "What the name of every dead-letter topic must begin with.",
          DYNAMIC);
  public static final Setting<Boolean> CREATE_DEAD_LETTER_TOPICS =
      TABLE.add(
          "errors.deadletterqueue.auto.create.topics.enable",
          FLAG,
          false,
          "Whether a share group's dead-letter topic is created when it is first needed.",
          DYNAMIC);

  private static final List<Bounded> BOUNDED = List.of(LOCK_DURATION, DELIVERY_LIMIT, MAX_LOCKS);

  private ShareDeliverySettings() {}

  private static Setting<Integer> bound(
      String end, String name, ValueType<Integer> type, int byDefault) {
    String extreme = end.equals("min") ? "least" : "greatest";
    return TABLE.add(
        "group.share." + end + "." + name,
        type,
        byDefault,
        "The " + extreme + " `share." + name + "` of a group.");
  }

  static void check(Values broker) throws ConfigException {
    for (Bounded setting : BOUNDED) {
      setting.check(broker);
    }
  }

  static void checkGroup(Values broker, Map<String, String> groupConfigs) throws ConfigException {
    for (Bounded setting : BOUNDED) {
      setting.checkGroup(broker, groupConfigs);
    }
  }
}
