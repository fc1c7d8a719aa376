package dev.freshet.server.faults;

import static dev.freshet.storage.batch.Batches.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.server.Broker;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.StoredMetadata;
import dev.freshet.server.partition.LogIds;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.batch.Marker;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.cleanup.CompactionPolicy;
import dev.freshet.storage.cleanup.Compactor;
import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.disk.Disk;
import dev.freshet.storage.disk.LocalDisk;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.folder.LogStore;
import dev.freshet.storage.log.AppendResult;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.log.LogConfig;
import dev.freshet.storage.log.LogId;
import dev.freshet.storage.log.Origin;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Writes a small data folder that holds some of everything; {@link FixtureTest} says what. */
final class FixtureWriter {
  static final long TIME_MS = ManualClock.START_WALL_MS;
  private static final LogConfig LOG_CONFIG =
      new LogConfig(1 << 20, Long.MAX_VALUE, 0, 1 << 20, 0, false, false);

  private FixtureWriter() {}

  static void write(Path folder) throws Exception {
    BrokerConfig config = BrokerConfig.parse(Rig.settings(folder));
    String clusterId = writeThroughABroker(config);

    Disk disk = new LocalDisk();
    MetadataImage image =
        StoredMetadata.load(disk, folder.resolve("__freshet_metadata"), config, clusterId).image();
    try (LogStore store = new LogStore(new OpenFiles(disk, 100), List.of(folder), 0)) {
      Map<String, Log> logs = new HashMap<>();
      for (LogId id : LogIds.liveIn(image)) {
        logs.put(id.name(), store.open(id, LOG_CONFIG, TIME_MS));
      }
      writeEveryCodec(logs.get("codecs-0"));
      writeCompacted(logs.get("compacted-0"));
      writeTrimmed(logs.get("trimmed-0"));
      writeTransactions(logs.get("transactions-0"));
      store.writeCheckpoints();
    }
  }

  private static String writeThroughABroker(BrokerConfig config) throws Exception {
    List<Throwable> fatal = new CopyOnWriteArrayList<>();
    try (Broker broker = Broker.start(config, fatal::add);
        Admin admin = StockClients.admin(broker);
        var consumer = StockClients.consumer(broker, Map.of("group.id", "readers"));
        var processor =
            StockClients.consumer(
                broker, Map.of("group.id", "processors", "group.protocol", "consumer"));
        var producer = StockClients.producer(broker, "writer")) {
      var topics =
          List.of(
              topic("codecs").configs(Map.of("retention.ms", "-1")),
              topic("compacted").configs(Map.of("cleanup.policy", "compact")),
              topic("trimmed"),
              topic("transactions"),
              topic("coordinated"),
              topic("unwritten"));
      admin.createTopics(topics).all().get();
      join(consumer);
      consumer.commitSync(
          Map.of(new TopicPartition("codecs", 0), new OffsetAndMetadata(3, "note")));
      join(processor);
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>("coordinated", "k", "committed")).get();
      producer.sendOffsetsToTransaction(
          Map.of(new TopicPartition("codecs", 0), new OffsetAndMetadata(2)),
          processor.groupMetadata());
      producer.commitTransaction();
      assertThat(fatal).isEmpty();
      return admin.describeCluster().clusterId().get();
    }
  }

  private static void join(KafkaConsumer<String, String> consumer) {
    consumer.subscribe(List.of("codecs"));
    await()
        .pollInSameThread()
        .atMost(Client.PATIENCE)
        .until(
            () ->
                consumer.poll(Duration.ofMillis(50)).isEmpty() && !consumer.assignment().isEmpty());
  }

  private static NewTopic topic(String name) {
    return new NewTopic(name, 1, (short) 1);
  }

  /** One idempotent producer, and a segment for each codec. */
  static RecordBatch batchIn(Codec codec) {
    return Batches.of(codec, 7, 0, codec.id(), record(TIME_MS + codec.id(), "codec", codec.name()));
  }

  private static void writeEveryCodec(Log log) throws IOException {
    for (Codec codec : Codec.values()) {
      log.roll();
      append(log, batchIn(codec));
    }
    log.checkpoint();
  }

  private static void writeCompacted(Log log) throws IOException {
    append(log, Batches.of(Codec.LZ4, record(TIME_MS, "a", "old"), record(TIME_MS, "b", "kept")));
    append(log, Batches.of(TIME_MS, "c", "deleted"));
    log.roll();
    append(log, Batches.of(Codec.ZSTD, record(TIME_MS, "a", "new"), record(TIME_MS, "c", null)));
    log.roll();
    try (var decompressors = new Decompressors()) {
      var policy = new CompactionPolicy(86_400_000, 0, Long.MAX_VALUE, 0);
      new Compactor(log, decompressors).compactIfDue(policy, 10_000, sizeBytes -> {}, TIME_MS);
    }
  }

  private static void writeTrimmed(Log log) throws IOException {
    append(
        log, Batches.of(Codec.NONE, record(TIME_MS, "a", "hidden"), record(TIME_MS, "b", "first")));
    log.advanceStartOffset(1);
  }

  /** The last records lie above the recovery point, as after a crash. */
  private static void writeTransactions(Log log) throws IOException {
    append(log, inTransaction(1, "aborted"));
    append(log, inTransaction(2, "committed"));
    append(log, new Marker(false, 0).toBatch(1, (short) 0, TIME_MS));
    log.roll();
    append(log, new Marker(true, 0).toBatch(2, (short) 0, TIME_MS));
    append(log, inTransaction(3, "open"));
    log.checkpoint();
    append(log, Batches.of(TIME_MS, "plain", "held back"));
  }

  private static RecordBatch inTransaction(long producerId, String value) {
    return Batches.transactional(Codec.NONE, producerId, 0, 0, record(TIME_MS, "t", value));
  }

  private static void append(Log log, RecordBatch batch) throws IOException {
    Origin origin =
        batch.isControl() ? Origin.COORDINATOR : Origin.CLIENT.verifiedAt(log.end().offset());
    assertThat(log.append(batch, origin, 0, TIME_MS)).isInstanceOf(AppendResult.Stored.class);
    log.setHighWatermark(log.sync());
  }
}
