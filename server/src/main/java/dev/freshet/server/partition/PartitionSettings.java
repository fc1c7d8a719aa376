package dev.freshet.server.partition;

import static dev.freshet.server.config.TopicSettings.CLEANUP_POLICY;
import static dev.freshet.server.config.TopicSettings.COMPRESSION_GZIP_LEVEL;
import static dev.freshet.server.config.TopicSettings.COMPRESSION_LZ4_LEVEL;
import static dev.freshet.server.config.TopicSettings.COMPRESSION_TYPE;
import static dev.freshet.server.config.TopicSettings.COMPRESSION_ZSTD_LEVEL;
import static dev.freshet.server.config.TopicSettings.DELETE_RETENTION_MS;
import static dev.freshet.server.config.TopicSettings.FLUSH_MESSAGES;
import static dev.freshet.server.config.TopicSettings.FLUSH_MS;
import static dev.freshet.server.config.TopicSettings.INDEX_INTERVAL_BYTES;
import static dev.freshet.server.config.TopicSettings.MAX_COMPACTION_LAG_MS;
import static dev.freshet.server.config.TopicSettings.MAX_DECOMPRESSED_MESSAGE_BYTES;
import static dev.freshet.server.config.TopicSettings.MAX_MESSAGE_BYTES;
import static dev.freshet.server.config.TopicSettings.MESSAGE_TIMESTAMP_AFTER_MAX_MS;
import static dev.freshet.server.config.TopicSettings.MESSAGE_TIMESTAMP_BEFORE_MAX_MS;
import static dev.freshet.server.config.TopicSettings.MESSAGE_TIMESTAMP_TYPE;
import static dev.freshet.server.config.TopicSettings.MIN_CLEANABLE_DIRTY_RATIO;
import static dev.freshet.server.config.TopicSettings.MIN_COMPACTION_LAG_MS;
import static dev.freshet.server.config.TopicSettings.RETENTION_BYTES;
import static dev.freshet.server.config.TopicSettings.RETENTION_MS;
import static dev.freshet.server.config.TopicSettings.SEGMENT_BYTES;
import static dev.freshet.server.config.TopicSettings.SEGMENT_INDEX_BYTES;
import static dev.freshet.server.config.TopicSettings.SEGMENT_JITTER_MS;
import static dev.freshet.server.config.TopicSettings.SEGMENT_MS;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.TopicConfig;
import dev.freshet.server.config.TopicSettings;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.storage.batch.BatchRules;
import dev.freshet.storage.cleanup.CompactionPolicy;
import dev.freshet.storage.cleanup.Retention;
import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.codec.Compression;
import dev.freshet.storage.log.LogConfig;
import org.jspecify.annotations.Nullable;

/**
 * A topic's config, in the forms in which storage and the data path use it.
 *
 * @param compaction null if the topic is not compacted
 * @param keepsEveryKey whether the cleanup policy is compaction alone
 */
public record PartitionSettings(
    LogConfig log,
    BatchRules rules,
    long flushMessages,
    long flushMs,
    Retention retention,
    @Nullable CompactionPolicy compaction,
    boolean keepsEveryKey,
    ThrottledLogs throttledLeaders,
    ThrottledLogs throttledFollowers) {

  public static PartitionSettings of(TopicImage topic, BrokerConfig broker) {
    TopicConfig config = broker.topicConfig(topic.configs());
    boolean compacted = config.get(CLEANUP_POLICY).contains("compact");
    boolean deletes = config.get(CLEANUP_POLICY).contains("delete");
    return new PartitionSettings(
        new LogConfig(
            config.get(SEGMENT_BYTES),
            config.get(SEGMENT_MS),
            config.get(SEGMENT_JITTER_MS),
            config.get(SEGMENT_INDEX_BYTES),
            config.get(INDEX_INTERVAL_BYTES),
            topic.isInternal(),
            broker.cluster().isClustered()),
        new BatchRules(
            config.get(MAX_MESSAGE_BYTES),
            config.get(MAX_DECOMPRESSED_MESSAGE_BYTES),
            compression(config),
            config.get(MESSAGE_TIMESTAMP_TYPE).equals("LogAppendTime"),
            config.get(MESSAGE_TIMESTAMP_BEFORE_MAX_MS),
            config.get(MESSAGE_TIMESTAMP_AFTER_MAX_MS),
            compacted),
        config.get(FLUSH_MESSAGES),
        config.get(FLUSH_MS),
        deletes
            ? new Retention(config.get(RETENTION_MS), config.get(RETENTION_BYTES))
            : Retention.UNLIMITED,
        compacted ? compaction(config) : null,
        compacted && !deletes,
        new ThrottledLogs(config.get(TopicSettings.THROTTLED_LEADERS)),
        new ThrottledLogs(config.get(TopicSettings.THROTTLED_FOLLOWERS)));
  }

  private static CompactionPolicy compaction(TopicConfig config) {
    return new CompactionPolicy(
        config.get(DELETE_RETENTION_MS),
        config.get(MIN_COMPACTION_LAG_MS),
        config.get(MAX_COMPACTION_LAG_MS),
        config.get(MIN_CLEANABLE_DIRTY_RATIO));
  }

  private static @Nullable Compression compression(TopicConfig config) {
    return switch (config.get(COMPRESSION_TYPE)) {
      case "uncompressed" -> Compression.atDefaultLevel(Codec.NONE);
      case "snappy" -> Compression.atDefaultLevel(Codec.SNAPPY);
      case "gzip" -> new Compression(Codec.GZIP, config.get(COMPRESSION_GZIP_LEVEL));
      case "lz4" -> new Compression(Codec.LZ4, config.get(COMPRESSION_LZ4_LEVEL));
      case "zstd" -> new Compression(Codec.ZSTD, config.get(COMPRESSION_ZSTD_LEVEL));
      default -> null;
    };
  }
}
