package dev.freshet.server.config;

import static dev.freshet.server.config.Types.ints;
import static dev.freshet.server.config.Types.longs;
import static dev.freshet.server.config.Types.shorts;

/**
 * The settings of classic groups, committed offsets and their topic. {@link BrokerSettings} lists
 * them.
 */
public final class GroupCoordinatorSettings {
  static final Table TABLE = new Table();

  public static final Setting<Integer> GROUP_INITIAL_REBALANCE_DELAY_MS =
      TABLE.add(
          "group.initial.rebalance.delay.ms",
          ints(0),
          3000,
          "How long a new group waits for more members before its first rebalance.");
  public static final Setting<Integer> GROUP_MIN_SESSION_TIMEOUT_MS =
      TABLE.add(
          "group.min.session.timeout.ms",
          ints(0),
          6000,
          "The shortest session timeout that a member may ask for.");
  public static final Setting<Integer> GROUP_MAX_SESSION_TIMEOUT_MS =
      TABLE.add(
          "group.max.session.timeout.ms",
          ints(0),
          1_800_000,
          "The longest session timeout that a member may ask for.");
  public static final Setting<Integer> GROUP_MAX_SIZE =
      TABLE.add("group.max.size", ints(1), Integer.MAX_VALUE, "The most members of one group.");
  public static final Setting<Integer> OFFSET_METADATA_MAX_BYTES =
      TABLE.add(
          "offset.metadata.max.bytes",
          ints(0),
          4096,
          "The longest metadata of a committed offset.");
  public static final Setting<Integer> OFFSETS_RETENTION_MINUTES =
      TABLE.add(
          "offsets.retention.minutes",
          ints(1),
          10_080,
          "How long committed offsets outlive their use by a group.");
  public static final Setting<Long> OFFSETS_RETENTION_CHECK_INTERVAL_MS =
      TABLE.add(
          "offsets.retention.check.interval.ms",
          longs(1),
          600_000L,
          "How often expired offsets are removed.");
  public static final Setting<Integer> OFFSETS_TOPIC_NUM_PARTITIONS =
      TABLE.add(
          "offsets.topic.num.partitions",
          ints(1),
          50,
          "The partitions that the offsets topic is created with.");
  public static final Setting<Integer> OFFSETS_TOPIC_REPLICATION_FACTOR =
      TABLE.add(
          "offsets.topic.replication.factor",
          shorts(1),
          3,
          "The replicas of the offsets topic, but never more than there are brokers.");
  public static final Setting<Integer> OFFSETS_TOPIC_SEGMENT_BYTES =
      TABLE.add(
          "offsets.topic.segment.bytes",
          ints(1),
          100 << 20,
          "The segment size that the offsets topic is created with.");

  private GroupCoordinatorSettings() {}
}
