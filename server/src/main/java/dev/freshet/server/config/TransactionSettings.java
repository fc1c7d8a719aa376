package dev.freshet.server.config;

import static dev.freshet.server.config.Types.ints;
import static dev.freshet.server.config.Types.shorts;

/** The settings of transactions and their topic. {@link BrokerSettings} lists them. */
public final class TransactionSettings {
  static final Table TABLE = new Table();

  public static final Setting<Integer> TRANSACTION_MAX_TIMEOUT_MS =
      TABLE.add(
          "transaction.max.timeout.ms",
          ints(1),
          900_000,
          "The longest transaction timeout that a producer may ask for.");
  public static final Setting<Integer> TRANSACTIONAL_ID_EXPIRATION_MS =
      TABLE.add(
          "transactional.id.expiration.ms",
          ints(1),
          604_800_000,
          "How long a transactional id is remembered after its last transaction.");
  public static final Setting<Integer> TRANSACTION_ABORT_INTERVAL_MS =
      TABLE.add(
          "transaction.abort.timed.out.transaction.cleanup.interval.ms",
          ints(1),
          10_000,
          "How often transactions are taken up again after a failed write. Timeouts do not wait for it.");
  public static final Setting<Integer> TRANSACTION_REMOVE_EXPIRED_INTERVAL_MS =
      TABLE.add(
          "transaction.remove.expired.transaction.cleanup.interval.ms",
          ints(1),
          3_600_000,
          "How often expired transactional ids are forgotten.");
  public static final Setting<Integer> TRANSACTION_LOG_NUM_PARTITIONS =
      TABLE.add(
          "transaction.state.log.num.partitions",
          ints(1),
          50,
          "The partitions that the transaction topic is created with.");
  public static final Setting<Integer> TRANSACTION_LOG_REPLICATION_FACTOR =
      TABLE.add(
          "transaction.state.log.replication.factor",
          shorts(1),
          3,
          "The replicas of the transaction topic, but never more than there are brokers.");
  public static final Setting<Integer> TRANSACTION_LOG_MIN_ISR =
      TABLE.add(
          "transaction.state.log.min.isr",
          ints(1),
          2,
          "The min.insync.replicas of the transaction topic, but never more than its replicas.");
  public static final Setting<Integer> TRANSACTION_LOG_SEGMENT_BYTES =
      TABLE.add(
          "transaction.state.log.segment.bytes",
          ints(1),
          100 << 20,
          "The segment size that the transaction topic is created with.");

  private TransactionSettings() {}
}
