package dev.freshet.server.config;

import static dev.freshet.server.config.Setting.Trait.HIDDEN;
import static dev.freshet.server.config.Types.FLAG;
import static dev.freshet.server.config.Types.ints;
import static dev.freshet.server.config.Types.longs;
import static dev.freshet.server.config.Types.oneOf;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every group config of Kafka 4.4. The broker's settings give the bounds of the numbers. */
public final class GroupSettings {
  static final Table TABLE = new Table();

  static {
    for (String protocol : List.of("consumer", "share", "streams")) {
      TABLE.add(
          protocol + ".session.timeout.ms",
          ints(1),
          45_000,
          "How long a silent member stays in the group.");
      TABLE.add(
          protocol + ".heartbeat.interval.ms",
          ints(1),
          5000,
          "How often members are told to send a heartbeat.");
      TABLE.add(
          protocol + ".assignment.interval.ms",
          ints(0),
          1000,
          "The least time between two assignments.");
      TABLE.add(
          protocol + ".assignor.offload.enable",
          FLAG,
          true,
          "Whether assignments are computed in the background.",
          HIDDEN);
    }
    TABLE.add(
        "share.auto.offset.reset", new OffsetReset(), "latest", "Where a new share group starts.");
    TABLE.add(
        "share.isolation.level",
        oneOf("read_committed", "read_uncommitted"),
        "read_uncommitted",
        "Whether records of open and aborted transactions are delivered.");
    TABLE.add("share.delivery.count.limit", ints(2), 5, "The most deliveries of one record.");
    TABLE.add(
        "share.partition.max.record.locks",
        ints(100),
        2000,
        "The most records of one partition in flight.");
    TABLE.add(
        "share.record.lock.duration.ms",
        ints(1000),
        30_000,
        "How long a member holds a delivered record.");
    TABLE.add(
        "share.renew.acknowledge.enable",
        FLAG,
        true,
        "Whether a member may renew its hold on a record.");
    TABLE.add(
        "errors.deadletterqueue.topic.name",
        new UserTopic(),
        "",
        "The topic for records that cannot be delivered.");
    TABLE.add(
        "errors.deadletterqueue.copy.record.enable",
        FLAG,
        false,
        "Whether a dead letter holds the record itself.");
    TABLE.add("streams.assignor.name", oneOf("sticky"), "sticky", "The assignor of tasks.");
    TABLE.add(
        "streams.initial.rebalance.delay.ms",
        ints(0),
        3000,
        "How long a new group waits for more members.");
    TABLE.add("streams.num.standby.replicas", ints(0), 0, "The standby copies of each task.");
    TABLE.add(
        "streams.rack.aware.assignment.tags",
        new StreamsGroupSettings.Tags(),
        List.of(),
        "The client tags whose absence a member is warned of.");
    TABLE.add(
        "streams.num.warmup.replicas",
        ints(0),
        2,
        "Without effect: no task is warmed up before it moves.",
        HIDDEN);
    TABLE.add(
        "streams.acceptable.recovery.lag",
        longs(0),
        10_000L,
        "The lag, in records, at which a task counts as caught up.",
        HIDDEN);
    TABLE.add(
        "streams.task.offset.interval.ms",
        ints(1),
        60_000,
        "How often members report their tasks' offsets.",
        HIDDEN);
  }

  private GroupSettings() {}

  public static Collection<Setting<?>> all() {
    return TABLE.all();
  }

  public static @Nullable Setting<?> find(String name) {
    return TABLE.find(name);
  }

  /** Checks the whole of one group's configs. */
  public static void validate(BrokerConfig broker, Map<String, String> configs)
      throws ConfigException {
    TABLE.parseStrictly("group", configs);
    ConsumerGroupSettings.TIMING.checkGroup(broker.values(), configs);
    ShareGroupSettings.checkGroup(broker.values(), configs);
    ShareDeliverySettings.checkGroup(broker.values(), configs);
    StreamsGroupSettings.checkGroup(broker.values(), configs);
  }

  /** Checks that the broker's settings for all kinds of group fit together. */
  static void checkBroker(Values broker) throws ConfigException {
    ConsumerGroupSettings.check(broker);
    ShareGroupSettings.check(broker);
    ShareDeliverySettings.check(broker);
    StreamsGroupSettings.check(broker);
  }

  /** The name under which Kafka lists a config's default: its broker setting's, if it has one. */
  static String nameOfDefault(Setting<?> setting) {
    return switch (setting.name()) {
      case "share.auto.offset.reset",
          "share.isolation.level",
          "share.renew.acknowledge.enable",
          "errors.deadletterqueue.topic.name",
          "errors.deadletterqueue.copy.record.enable" ->
          setting.name();
      case "streams.assignor.name" -> "group.streams.assignors";
      default -> "group." + setting.name();
    };
  }

  private static final class OffsetReset extends ValueType<String> {
    private static final String BY_DURATION = "by_duration:";

    OffsetReset() {
      super(Kind.STRING);
    }

    @Override
    public String expected() {
      return "earliest, latest, or an ISO 8601 duration as in by_duration:PT1H";
    }

    @Override
    @Nullable String read(String text) {
      if (!text.startsWith(BY_DURATION)) {
        return (text.equals("earliest") || text.equals("latest")) ? text : null;
      }
      try {
        return Duration.parse(text.substring(BY_DURATION.length())).isNegative() ? null : text;
      } catch (DateTimeParseException e) {
        return null;
      }
    }
  }

  private static final class UserTopic extends ValueType<String> {
    UserTopic() {
      super(Kind.STRING);
    }

    @Override
    public String expected() {
      return "a topic name that does not start with two underscores";
    }

    @Override
    @Nullable String read(String text) {
      return text.startsWith("__") ? null : text;
    }
  }
}
