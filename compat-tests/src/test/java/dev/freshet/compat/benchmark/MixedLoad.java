package dev.freshet.compat.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Requests;
import dev.freshet.compat.harness.Topic;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The soak's clients: a few that stay, and many that come and go, politely or not. */
@SuppressWarnings("FutureReturnValueIgnored") // A lost record shows in the counts.
final class MixedLoad implements AutoCloseable {
  private static final int PARTITIONS = 4;
  private static final int RECORDS_PER_TURN = 100;
  private static final int KEYS = 1_000;
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");
  private static final Map<String, String> RETAINED =
      Map.of("segment.bytes", "1048576", "segment.ms", "20000", "retention.ms", "60000");
  private static final Map<String, String> COMPACTED =
      Map.of("cleanup.policy", "compact", "segment.ms", "10000", "delete.retention.ms", "10000");

  private final Node node;
  private final LoadTopic events;
  private final LoadTopic table;
  private final LoadTopic ledger;
  private final KafkaProducer<byte[], byte[]> writer;
  private final KafkaConsumer<byte[], byte[]> reader;
  private final JsonRecords values = new JsonRecords();
  private long written;
  private long read;

  MixedLoad(Node node) throws Exception {
    this.node = node;
    events = node.createTopic(PARTITIONS, RETAINED);
    table = node.createTopic(1, COMPACTED);
    ledger = node.createTopic(PARTITIONS, RETAINED);
    writer = producer(Map.of());
    reader = consumer(Map.of("group.id", "reader", "fetch.min.bytes", 10_000));
    reader.subscribe(List.of(events.name()));
  }

  void startIn(Background background) {
    background.repeat(Duration.ofMillis(250), this::write);
    background.repeat(Duration.ofMillis(100), turn -> read());
    background.repeat(Duration.ofSeconds(1), this::visitAsGroup);
    background.repeat(Duration.ofSeconds(5), this::visitAsShareGroup);
    background.repeat(Duration.ofSeconds(1), this::transact);
    background.repeat(Duration.ofSeconds(1), this::useTopicOnce);
    background.repeat(Duration.ofMillis(100), this::hangUp);
  }

  /** Checks, once the steps have ended, that all arrived and that both kinds of cleanup ran. */
  void check() throws Exception {
    Eventually.holds(
        () -> {
          read();
          assertThat(read).as("records read").isEqualTo(written);
        });
    var first = new TopicPartition(events.name(), 0);
    var start = node.admin().listOffsets(Map.of(first, OffsetSpec.earliest()));
    assertThat(start.partitionResult(first).get().offset()).as("the start offset").isPositive();
    try (var client = new DirectClient(node.address())) {
      var oldest = client.fetch(table, 0, 0, 1 << 20).records().iterator().next();
      assertThat(oldest.offset()).as("the oldest offset that compaction left").isPositive();
    }
  }

  private void write(int turn) throws Exception {
    Future<RecordMetadata> last = null;
    for (int i = 0; i < RECORDS_PER_TURN; i++) {
      byte[] key = String.valueOf(written++ % KEYS).getBytes(UTF_8);
      byte[] value = values.nextValue();
      writer.send(new ProducerRecord<>(events.name(), key, value));
      last = writer.send(new ProducerRecord<>(table.name(), key, turn % 7 == 0 ? null : value));
    }
    last.get();
  }

  private void read() {
    read += reader.poll(Duration.ofSeconds(1)).count();
    reader.commitSync();
  }

  /** A new group of either protocol. Its member leaves or falls silent, and its offsets expire. */
  private void visitAsGroup(int turn) {
    var consumer =
        consumer(
            turn % 2 == 0
                ? Map.of("group.id", "visit" + turn, "session.timeout.ms", 10_000)
                : Map.of("group.id", "visit" + turn, "group.protocol", "consumer"));
    try {
      consumer.subscribe(List.of(ledger.name()));
      assertThat(consumer.poll(PATIENCE).count()).as("records for a new group").isPositive();
      consumer.commitSync();
    } finally {
      consumer.close(
          CloseOptions.groupMembershipOperation(
              turn % 3 == 0
                  ? GroupMembershipOperation.REMAIN_IN_GROUP
                  : GroupMembershipOperation.LEAVE_GROUP));
    }
  }

  /** A new share group, which is deleted afterwards, since none expires. */
  private void visitAsShareGroup(int turn) throws Exception {
    String id = "share" + turn;
    try (var consumer =
        new KafkaShareConsumer<>(
            configWith(Map.of("group.id", id)),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.subscribe(List.of(events.name()));
      assertThat(consumer.poll(PATIENCE).count()).as("records for a new share group").isPositive();
      consumer.commitSync();
    }
    node.admin().deleteShareGroups(List.of(id)).all().get();
  }

  /** A new transactional id that commits, aborts, and now and then leaves a transaction open. */
  private void transact(int turn) throws Exception {
    Map<String, Object> config =
        Map.of(
            "transactional.id",
            "transact" + turn,
            "transaction.timeout.ms",
            20_000,
            "compression.type",
            CODECS.get(turn % CODECS.size()));
    var record =
        new ProducerRecord<byte[], byte[]>(
            ledger.name(), turn % PARTITIONS, null, new byte[10_000]);
    try (var producer = producer(config);
        var source = consumer(Map.of("group.id", "source" + turn))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(record);
      producer.sendOffsetsToTransaction(
          Map.of(new TopicPartition(events.name(), 0), new OffsetAndMetadata(turn)),
          source.groupMetadata());
      producer.commitTransaction();
      producer.beginTransaction();
      producer.send(record).get();
      if (turn % 10 == 0) {
        producer.close(Duration.ZERO);
      } else {
        producer.abortTransaction();
      }
    }
  }

  private void useTopicOnce(int turn) throws Exception {
    String name = "once" + turn;
    var created = node.admin().createTopics(List.of(new NewTopic(name, PARTITIONS, (short) 1)));
    var topic = new LoadTopic(name, created.topicId(name).get(), PARTITIONS);
    node.awaitEndOffsets(topic);
    var batch = JsonRecords.fullBatch();
    try (var client = new DirectClient(node.address())) {
      client.produceToEachPartition(topic, batch);
      client.checkHolds(topic, turn % PARTITIONS, 0, batch);
    }
    var offsets = Map.of(new TopicPartition(name, 0), new OffsetAndMetadata(1));
    node.admin().alterConsumerGroupOffsets("once", offsets).all().get();
    node.admin().deleteTopics(List.of(name)).all().get();
  }

  /** Hangs up halfway through a request, on a fetch that waits, or on an answer that is unread. */
  private void hangUp(int turn) throws IOException {
    var fetch =
        Requests.fetch(new Topic(table.name(), table.id()), Requests.readFrom(0, 0))
            .setMaxWaitMs(3_600_000)
            .setMinBytes(turn % 3 == 1 ? Integer.MAX_VALUE : 1);
    byte[] frame = Connection.frame(fetch, (short) 12);
    try (var connection = new Connection(node.address())) {
      connection.channel().write(ByteBuffer.wrap(frame, 0, frame.length / (turn % 3 == 0 ? 2 : 1)));
    }
  }

  private KafkaProducer<byte[], byte[]> producer(Map<String, ?> settings) {
    return new KafkaProducer<>(
        configWith(settings), new ByteArraySerializer(), new ByteArraySerializer());
  }

  private KafkaConsumer<byte[], byte[]> consumer(Map<String, ?> settings) {
    Map<String, Object> config = configWith(settings);
    config.putAll(Map.of("auto.offset.reset", "earliest", "enable.auto.commit", false));
    return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  private Map<String, Object> configWith(Map<String, ?> settings) {
    var config = new HashMap<String, Object>(settings);
    config.put("bootstrap.servers", node.bootstrapServers());
    return config;
  }

  @Override
  public void close() {
    writer.close(Duration.ZERO);
    reader.close();
  }
}
