package dev.freshet.server.config;

import static dev.freshet.server.config.Types.ints;
import static dev.freshet.server.config.Types.listOf;
import static dev.freshet.server.config.Types.oneOf;
import static dev.freshet.server.config.Types.shorts;

import java.util.List;
import java.util.Map;

/** The broker settings of share groups. {@link BrokerSettings} lists them. */
public final class ShareGroupSettings {
  static final Table TABLE = new Table();

  public static final TimingSettings TIMING = new TimingSettings(TABLE, "share");
  public static final Setting<Integer> MAX_SIZE =
      TABLE.add("group.share.max.size", ints(1, 1000), 200, "The most members of one share group.");
  public static final Setting<List<String>> ASSIGNORS =
      TABLE.add(
          "group.share.assignors",
          listOf(oneOf("simple")),
          List.of("simple"),
          "The assignor of share groups.");
  public static final Setting<Integer> STATE_NUM_PARTITIONS =
      TABLE.add(
          "share.coordinator.state.topic.num.partitions",
          ints(1),
          50,
          "The partitions that the topic of share states is created with.");
  public static final Setting<Integer> STATE_REPLICATION_FACTOR =
      TABLE.add(
          "share.coordinator.state.topic.replication.factor",
          shorts(1),
          3,
          "The replicas of the topic of share states, but never more than there are brokers.");
  public static final Setting<Integer> STATE_MIN_ISR =
      TABLE.add(
          "share.coordinator.state.topic.min.isr",
          shorts(1),
          2,
          "The min.insync.replicas of the topic of share states, but never more than its replicas.");
  public static final Setting<Integer> STATE_SEGMENT_BYTES =
      TABLE.add(
          "share.coordinator.state.topic.segment.bytes",
          ints(1),
          100 << 20,
          "The segment size that the topic of share states is created with.");
  public static final Setting<Integer> UPDATES_PER_SNAPSHOT =
      TABLE.add(
          "share.coordinator.snapshot.update.records.per.snapshot",
          ints(0, 500),
          500,
          "After how many updates the state of a share partition is written whole.");
  public static final Setting<Integer> PRUNE_INTERVAL_MS =
      TABLE.add(
          "share.coordinator.state.topic.prune.interval.ms",
          ints(1),
          300_000,
          "How often redundant records are dropped from the topic of share states.");
  public static final Setting<Integer> WRITE_TIMEOUT_MS =
      TABLE.add(
          "share.coordinator.write.timeout.ms",
          ints(1),
          5000,
          "How long a broker waits for another's share coordinator before it asks again.");

  private ShareGroupSettings() {}

  static void check(Values broker) throws ConfigException {
    TIMING.check(broker);
  }

  static void checkGroup(Values broker, Map<String, String> groupConfigs) throws ConfigException {
    TIMING.checkGroup(broker, groupConfigs);
  }
}
