package dev.freshet.server.config;

import static dev.freshet.server.config.Setting.Trait.DEFAULT_ONLY;
import static dev.freshet.server.config.Setting.Trait.DYNAMIC;
import static dev.freshet.server.config.Setting.Trait.HIDDEN;
import static dev.freshet.server.config.Types.FLAG;
import static dev.freshet.server.config.Types.doubles;
import static dev.freshet.server.config.Types.ints;
import static dev.freshet.server.config.Types.intsOrMinusOne;
import static dev.freshet.server.config.Types.listOf;
import static dev.freshet.server.config.Types.longs;
import static dev.freshet.server.config.Types.oneOf;

import dev.freshet.server.config.Setting.Synonym;
import dev.freshet.server.config.Setting.Trait;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Every topic config of Kafka 4.4, each with the broker settings that give its default. */
public final class TopicSettings {
  static final Table TABLE = new Table();
  private static final String REMOTE = "Has no effect without remote storage, as in Kafka.";

  public static final Setting<List<String>> CLEANUP_POLICY =
      inherited(
          "cleanup.policy",
          "log.cleanup.policy",
          listOf(oneOf("compact", "delete")),
          List.of("delete"),
          "Whether old records are deleted, compacted to the last of each key, both or neither.");
  public static final Setting<Long> RETENTION_MS =
      timed(
          "retention.ms",
          TimeSynonyms.RETENTION,
          longs(-1),
          604_800_000L,
          "How long a segment is kept after its newest record; -1 keeps it for ever.");
  public static final Setting<Long> RETENTION_BYTES =
      inherited(
          "retention.bytes",
          "log.retention.bytes",
          longs(Long.MIN_VALUE),
          -1L,
          "The size above which a partition drops its oldest segments; -1 for no limit.");
  public static final Setting<Integer> SEGMENT_BYTES =
      inherited(
          "segment.bytes",
          "log.segment.bytes",
          ints(1 << 20),
          1 << 30,
          "The size at which a new segment starts.");
  static final Setting<Optional<Integer>> INTERNAL_SEGMENT_BYTES =
      TABLE.addOptional(
          "internal.segment.bytes",
          ints(1),
          "For tests: replaces segment.bytes and may be smaller than 1 MiB.",
          HIDDEN);
  public static final Setting<Long> SEGMENT_MS =
      timed(
          "segment.ms",
          TimeSynonyms.ROLL,
          longs(1),
          604_800_000L,
          "The age at which a new segment starts.");
  public static final Setting<Long> SEGMENT_JITTER_MS =
      timed(
          "segment.jitter.ms",
          TimeSynonyms.ROLL_JITTER,
          longs(0),
          0L,
          "The most that is taken off segment.ms at random, to spread rolls out.");
  public static final Setting<Integer> SEGMENT_INDEX_BYTES =
      inherited(
          "segment.index.bytes",
          "log.index.size.max.bytes",
          ints(4),
          10 << 20,
          "The size of an index at which a new segment starts.");
  public static final Setting<Integer> INDEX_INTERVAL_BYTES =
      inherited(
          "index.interval.bytes",
          "log.index.interval.bytes",
          ints(0),
          4096,
          "The bytes of records between two index entries.");
  public static final Setting<Long> FILE_DELETE_DELAY_MS =
      inherited(
          "file.delete.delay.ms",
          "log.segment.delete.delay.ms",
          longs(0),
          60_000L,
          "Not waited for: a deleted segment's space is freed once no fetch is reading it.");
  public static final Setting<Long> FLUSH_MESSAGES =
      inherited(
          "flush.messages",
          "log.flush.interval.messages",
          longs(1),
          1L,
          "Records between syncs. At 1, nothing is acknowledged before it is on disk.");
  public static final Setting<Long> FLUSH_MS =
      timed(
          "flush.ms",
          TimeSynonyms.FLUSH,
          longs(0),
          Long.MAX_VALUE,
          "The longest that a record stays unsynced when flush.messages is above 1.");
  public static final Setting<Integer> MAX_MESSAGE_BYTES =
      inherited(
          "max.message.bytes",
          "message.max.bytes",
          ints(0),
          1_048_588,
          "The largest record batch, measured after compression.");
  public static final Setting<Integer> MAX_DECOMPRESSED_MESSAGE_BYTES =
      inherited(
          "max.decompressed.message.bytes",
          "max.decompressed.message.bytes",
          ints(1, Integer.MAX_VALUE - 8),
          Integer.MAX_VALUE - 8,
          "The largest record in a compressed batch, measured after decompression.");
  public static final Setting<String> COMPRESSION_TYPE =
      inherited(
          "compression.type",
          "compression.type",
          oneOf("producer", "uncompressed", "gzip", "snappy", "lz4", "zstd"),
          "producer",
          "The codec of stored batches; producer keeps each as it was sent.");
  public static final Setting<Integer> COMPRESSION_GZIP_LEVEL =
      inherited(
          "compression.gzip.level",
          "compression.gzip.level",
          intsOrMinusOne(1, 9),
          -1,
          "The level when the broker compresses with gzip.");
  public static final Setting<Integer> COMPRESSION_LZ4_LEVEL =
      inherited(
          "compression.lz4.level",
          "compression.lz4.level",
          ints(1, 17),
          9,
          "The level when the broker compresses with lz4.");
  public static final Setting<Integer> COMPRESSION_ZSTD_LEVEL =
      inherited(
          "compression.zstd.level",
          "compression.zstd.level",
          ints(-131_072, 22),
          3,
          "The level when the broker compresses with zstd.");
  public static final Setting<String> MESSAGE_TIMESTAMP_TYPE =
      inherited(
          "message.timestamp.type",
          "log.message.timestamp.type",
          oneOf("CreateTime", "LogAppendTime"),
          "CreateTime",
          "Whether records keep the producer's timestamp or get the broker's.");
  public static final Setting<Long> MESSAGE_TIMESTAMP_BEFORE_MAX_MS =
      inherited(
          "message.timestamp.before.max.ms",
          "log.message.timestamp.before.max.ms",
          longs(0),
          Long.MAX_VALUE,
          "How far a producer's timestamp may lie behind the broker's clock.");
  public static final Setting<Long> MESSAGE_TIMESTAMP_AFTER_MAX_MS =
      inherited(
          "message.timestamp.after.max.ms",
          "log.message.timestamp.after.max.ms",
          longs(0),
          3_600_000L,
          "How far a producer's timestamp may lie ahead of the broker's clock.");
  public static final Setting<Long> DELETE_RETENTION_MS =
      inherited(
          "delete.retention.ms",
          "log.cleaner.delete.retention.ms",
          longs(0),
          86_400_000L,
          "How long a tombstone outlives the compaction that first sees it.");
  public static final Setting<Long> MIN_COMPACTION_LAG_MS =
      inherited(
          "min.compaction.lag.ms",
          "log.cleaner.min.compaction.lag.ms",
          longs(0),
          0L,
          "The age below which a record is not compacted.");
  public static final Setting<Long> MAX_COMPACTION_LAG_MS =
      inherited(
          "max.compaction.lag.ms",
          "log.cleaner.max.compaction.lag.ms",
          longs(1),
          Long.MAX_VALUE,
          "The age at which a record is due for compaction, whatever the dirty ratio.");
  public static final Setting<Double> MIN_CLEANABLE_DIRTY_RATIO =
      inherited(
          "min.cleanable.dirty.ratio",
          "log.cleaner.min.cleanable.ratio",
          doubles(0, 1),
          0.5,
          "The share of a log that must be uncompacted before it is compacted again.");
  public static final Setting<Integer> MIN_INSYNC_REPLICAS =
      inherited(
          "min.insync.replicas",
          "min.insync.replicas",
          ints(1),
          1,
          "The in-sync replicas that acks=all needs, but never more than a partition has.");
  public static final Setting<Boolean> UNCLEAN_LEADER_ELECTION_ENABLE =
      inherited(
          "unclean.leader.election.enable",
          "unclean.leader.election.enable",
          FLAG,
          false,
          "Whether a replica that is out of sync may lead, at the price of the records that it lacks.");

  public static final Setting<List<String>> THROTTLED_LEADERS =
      TABLE.add(
          "leader.replication.throttled.replicas",
          new ThrottledReplicas(),
          List.of(),
          "The replicas that, as leaders, keep to `leader.replication.throttled.rate`.");
  public static final Setting<List<String>> THROTTLED_FOLLOWERS =
      TABLE.add(
          "follower.replication.throttled.replicas",
          new ThrottledReplicas(),
          List.of(),
          "The replicas that, as followers, keep to `follower.replication.throttled.rate`.");
  public static final Setting<Boolean> TAKES_DEAD_LETTERS =
      TABLE.add(
          "errors.deadletterqueue.group.enable",
          FLAG,
          false,
          "Whether share groups may send their dead letters to the topic.");

  // No code reads these: they are refused, or have nothing to act on.
  static {
    inherited(
        "preallocate",
        "log.preallocate",
        FLAG,
        false,
        "Segment files are never made at full size in advance.",
        DEFAULT_ONLY);
    TABLE.add("remote.storage.enable", FLAG, false, "There is no remote storage.", DEFAULT_ONLY);
    TABLE.add("remote.log.copy.disable", FLAG, false, REMOTE);
    TABLE.add("remote.log.delete.on.disable", FLAG, false, REMOTE);
    inherited("remote.copy.lag.ms", "log.remote.copy.lag.ms", longs(-1), 0L, REMOTE);
    inherited("remote.copy.lag.bytes", "log.remote.copy.lag.bytes", longs(-1), -1L, REMOTE);
    inherited("local.retention.ms", "log.local.retention.ms", longs(-2), -2L, REMOTE);
    inherited("local.retention.bytes", "log.local.retention.bytes", longs(-2), -2L, REMOTE);
  }

  private TopicSettings() {}

  public static Collection<Setting<?>> all() {
    return TABLE.all();
  }

  public static @Nullable Setting<?> find(String name) {
    return TABLE.find(name);
  }

  /** Checks the whole of one topic's own configs. */
  public static void validate(Map<String, String> configs) throws ConfigException {
    TABLE
        .parseStrictly("topic", configs)
        .requireOrdered(MIN_COMPACTION_LAG_MS, MAX_COMPACTION_LAG_MS);
  }

  /** Defines a topic setting together with its twin among the broker's settings. */
  private static <T> Setting<T> inherited(
      String name, String brokerName, ValueType<T> type, T byDefault, String doc, Trait... traits) {
    Trait[] twinTraits = traits.length == 0 ? new Trait[] {DYNAMIC} : traits;
    var twin = new Setting<>(brokerName, type, byDefault, doc, List.of(), twinTraits);
    return TABLE.add(
        new Setting<>(name, type, byDefault, doc, List.of(new Synonym(twin, 1)), traits));
  }

  private static Setting<Long> timed(
      String name, List<Synonym> synonyms, ValueType<Long> type, long byDefault, String doc) {
    return TABLE.add(new Setting<>(name, type, byDefault, doc, synonyms));
  }
}
