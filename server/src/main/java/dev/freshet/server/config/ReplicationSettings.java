package dev.freshet.server.config;

import static dev.freshet.server.config.Setting.Trait.DYNAMIC;
import static dev.freshet.server.config.Types.ints;
import static dev.freshet.server.config.Types.longs;
import static dev.freshet.server.config.Types.oneOf;

import java.util.Optional;

/** The broker settings of leaders and their followers. {@link BrokerSettings} lists them. */
public final class ReplicationSettings {
  static final Table TABLE = new Table();

  public static final Setting<Long> LAG_TIME_MAX_MS =
      TABLE.add(
          "replica.lag.time.max.ms",
          longs(1),
          30_000L,
          "How long a follower on a live broker may stay behind before it leaves the in-sync set.");
  public static final Setting<Integer> FETCH_WAIT_MAX_MS =
      TABLE.add(
          "replica.fetch.wait.max.ms",
          ints(1),
          500,
          "How long a follower's fetch waits for records.");
  public static final Setting<Integer> FETCH_MIN_BYTES =
      TABLE.add("replica.fetch.min.bytes", ints(0), 1, "What a follower's fetch waits for.");
  public static final Setting<Integer> FETCH_MAX_BYTES =
      TABLE.add(
          "replica.fetch.max.bytes",
          ints(0),
          1024 * 1024,
          "What a follower fetches of one partition at a time. A larger batch still comes whole.");
  public static final Setting<Integer> FETCH_RESPONSE_MAX_BYTES =
      TABLE.add(
          "replica.fetch.response.max.bytes",
          ints(0),
          10 * 1024 * 1024,
          "What a follower fetches from one leader at a time.");
  public static final Setting<Integer> SOCKET_TIMEOUT_MS =
      TABLE.add(
          "replica.socket.timeout.ms",
          ints(1),
          30_000,
          "How long a follower waits for an answer, beyond the fetch's own wait, before it connects anew.");
  public static final Setting<Optional<String>> SELECTOR_CLASS =
      TABLE.addOptional(
          "replica.selector.class",
          oneOf("org.apache.kafka.common.replica.RackAwareReplicaSelector"),
          "Set it to send consumers with a `client.rack` to an in-sync replica in that rack.");
  public static final Setting<Long> LEADER_THROTTLED_RATE =
      TABLE.add(
          "leader.replication.throttled.rate",
          longs(0),
          Long.MAX_VALUE,
          "The bytes per second that this broker sends to throttled replicas that are out of sync.",
          DYNAMIC);
  public static final Setting<Long> FOLLOWER_THROTTLED_RATE =
      TABLE.add(
          "follower.replication.throttled.rate",
          longs(0),
          Long.MAX_VALUE,
          "The bytes per second that this broker's throttled replicas fetch while out of sync.",
          DYNAMIC);

  static {
    TABLE.add(
        "replica.alter.log.dirs.io.max.bytes.per.second",
        longs(0),
        Long.MAX_VALUE,
        "Has no effect, since replicas do not move between data folders. `kafka-reassign-partitions` sets it.",
        DYNAMIC);
  }

  private ReplicationSettings() {}
}
