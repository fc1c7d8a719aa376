package dev.freshet.server.config;

import static dev.freshet.server.config.Setting.Trait.HIDDEN;
import static dev.freshet.server.config.Types.LIST;
import static dev.freshet.server.config.Types.ints;
import static dev.freshet.server.config.Types.listOf;
import static dev.freshet.server.config.Types.longs;
import static dev.freshet.server.config.Types.oneOf;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The broker settings of streams groups. {@link BrokerSettings} lists them. */
public final class StreamsGroupSettings {
  static final Table TABLE = new Table();

  /** The name of the only assignor. */
  public static final String ASSIGNOR = "sticky";

  public static final TimingSettings TIMING = new TimingSettings(TABLE, "streams");

  public static final Setting<Integer> MAX_SIZE =
      TABLE.add(
          "group.streams.max.size",
          ints(1),
          Integer.MAX_VALUE,
          "The most members of one streams group.");

  private static final Setting<List<String>> ASSIGNORS =
      TABLE.add(
          "group.streams.assignors",
          listOf(oneOf(ASSIGNOR)),
          List.of(ASSIGNOR),
          "The assignors of tasks.");
  private static final Setting<Integer> INITIAL_DELAY =
      TABLE.add(
          "group.streams.initial.rebalance.delay.ms",
          ints(0),
          3000,
          "How long an empty streams group waits for more members before it assigns tasks.");
  private static final Setting<Integer> STANDBYS =
      TABLE.add(
          "group.streams.num.standby.replicas",
          ints(0),
          0,
          "The standby copies of each task that has state.");
  private static final Setting<Integer> MAX_STANDBYS =
      TABLE.add(
          "group.streams.max.standby.replicas",
          ints(0),
          2,
          "The greatest `streams.num.standby.replicas` of a group.");
  private static final Setting<List<String>> TAGS =
      TABLE.add(
          "group.streams.rack.aware.assignment.tags",
          new Tags(),
          List.of(),
          "The client tags whose absence a member is warned of. They do not steer the assignment.");
  private static final Setting<Integer> OFFSET_INTERVAL =
      TABLE.add(
          "group.streams.task.offset.interval.ms",
          ints(1),
          60_000,
          "How often members report their tasks' offsets.",
          HIDDEN);
  private static final Setting<Integer> MIN_OFFSET_INTERVAL =
      TABLE.add(
          "group.streams.min.task.offset.interval.ms",
          ints(1),
          15_000,
          "The least `streams.task.offset.interval.ms` of a group.",
          HIDDEN);
  private static final Setting<Integer> WARMUPS =
      TABLE.add(
          "group.streams.num.warmup.replicas",
          ints(0),
          2,
          "Without effect: no task is warmed up before it moves.",
          HIDDEN);
  private static final Setting<Integer> MAX_WARMUPS =
      TABLE.add(
          "group.streams.max.warmup.replicas",
          ints(0),
          20,
          "The greatest `streams.num.warmup.replicas` of a group.",
          HIDDEN);
  private static final Setting<Long> RECOVERY_LAG =
      TABLE.add(
          "group.streams.acceptable.recovery.lag",
          longs(0),
          10_000L,
          "The lag, in records, at which members are told to count a task as caught up.",
          HIDDEN);

  private StreamsGroupSettings() {}

  /**
   * What holds for one streams group, besides its timing: its own configs, or else the broker's
   * settings.
   */
  public record InForce(
      int initialDelayMs,
      int standbys,
      List<String> requiredTags,
      int taskOffsetIntervalMs,
      long acceptableRecoveryLag) {}

  /** The bounds may have changed since the group's configs were checked. */
  public static InForce inForce(BrokerConfig config, Map<String, String> groupConfigs) {
    Values values = overlay(config.values(), groupConfigs);
    return new InForce(
        values.get(INITIAL_DELAY),
        Math.min(values.get(STANDBYS), values.get(MAX_STANDBYS)),
        values.get(TAGS),
        Math.max(values.get(OFFSET_INTERVAL), values.get(MIN_OFFSET_INTERVAL)),
        values.get(RECOVERY_LAG));
  }

  static void check(Values broker) throws ConfigException {
    TIMING.check(broker);
    if (broker.get(ASSIGNORS).isEmpty()) {
      throw ConfigException.invalid(ASSIGNORS.name(), "", "use " + ASSIGNOR);
    }
    broker.requireOrdered(STANDBYS, MAX_STANDBYS);
    broker.requireOrdered(WARMUPS, MAX_WARMUPS);
    broker.requireOrdered(MIN_OFFSET_INTERVAL, OFFSET_INTERVAL);
  }

  static void checkGroup(Values broker, Map<String, String> groupConfigs) throws ConfigException {
    TIMING.checkGroup(broker, groupConfigs);
    Values values = overlay(broker, groupConfigs);
    require(
        values.get(STANDBYS) <= values.get(MAX_STANDBYS), values, STANDBYS, "most", MAX_STANDBYS);
    require(values.get(WARMUPS) <= values.get(MAX_WARMUPS), values, WARMUPS, "most", MAX_WARMUPS);
    require(
        values.get(OFFSET_INTERVAL) >= values.get(MIN_OFFSET_INTERVAL),
        values,
        OFFSET_INTERVAL,
        "least",
        MIN_OFFSET_INTERVAL);
  }

  private static Values overlay(Values broker, Map<String, String> groupConfigs) {
    Map<String, String> own = new HashMap<>();
    groupConfigs.forEach((name, text) -> own.put("group." + name, text));
    return broker.withStored(own);
  }

  private static void require(
      boolean holds, Values values, Setting<Integer> setting, String side, Setting<Integer> bound)
      throws ConfigException {
    if (!holds) {
      throw ConfigException.invalid(
          groupConfigName(setting),
          values.get(setting).toString(),
          "use at %s %d, the bound in %s".formatted(side, values.get(bound), bound));
    }
  }

  private static String groupConfigName(Setting<?> setting) {
    return setting.name().substring("group.".length());
  }

  /** A list in which, unlike in others, a repeated item is a mistake. */
  static final class Tags extends ValueType<List<String>> {
    Tags() {
      super(Kind.LIST);
    }

    @Override
    public String expected() {
      return "a comma-separated list with no empty or repeated item";
    }

    @Override
    @Nullable List<String> read(String text) {
      List<String> tags = LIST.read(text);
      return tags == null || tags.isEmpty() || tags.size() == text.split(",", -1).length
          ? tags
          : null;
    }
  }
}
