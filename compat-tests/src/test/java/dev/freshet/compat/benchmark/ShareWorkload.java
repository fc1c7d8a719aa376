package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Stock share consumers that work off the stored records of one partition together. */
final class ShareWorkload {
  private static final String STATE_TOPIC = "__share_group_state";
  private static final int CONSUMERS = 3;

  /** The load lasts as long as its records do, of which it gets this much for each second. */
  private static final long BYTES_PER_SECOND = 100_000_000;

  private static final Duration POLL = Duration.ofMillis(20);

  private final Node node;
  private final LoadTopic topic;
  private final List<Future<BitSet>> consumers = new ArrayList<>();
  private final AtomicLong count = new AtomicLong();
  private final AtomicBoolean stopped = new AtomicBoolean();

  /** Each poll holds the read lock, so the write lock makes the consumers wait. */
  private final ReentrantReadWriteLock gate = new ReentrantReadWriteLock(true);

  private ShareWorkload(Node node, LoadTopic topic) {
    this.node = node;
    this.topic = topic;
  }

  static void run(Trials trials) throws Exception {
    trials.onSharedBrokers(
        ShareWorkload::measure, Trials.NEW_PATH, Flush.NEVER, Flush.ALWAYS, Flush.DEFAULT);
  }

  private static List<Figure> measure(Node node, Flush flush, Duration time) throws Exception {
    LoadTopic topic = node.createTopic(1, Flush.NEVER.topicConfig());
    long sizeBytes = BYTES_PER_SECOND * time.toMillis() / 1000;
    double perSecond = new ShareWorkload(node, topic).workOff(sizeBytes, flush);
    node.deleteTopic(topic);
    return List.of(
        new Figure("Three share consumers, " + flush.description() + " (records/s)", perSecond));
  }

  private double workOff(long sizeBytes, Flush flush) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(CONSUMERS);
    var received = new BitSet();
    long records;
    double perSecond;
    try {
      join(threads);
      node.overrideTopicSetting(
          STATE_TOPIC, "flush.messages", flush.topicConfig().get("flush.messages"));
      records = fill(sizeBytes);
      var elapsed = new Stopwatch();
      node.awaitThat("the delivery of all records", () -> count.get() >= records || hasFailed());
      perSecond = records / elapsed.seconds();
    } finally {
      stopped.set(true);
      threads.shutdown();
      for (Future<BitSet> consumer : consumers) {
        received.or(consumer.get());
      }
    }
    assertThat((long) received.nextClearBit(0)).as("the first offset missing").isEqualTo(records);
    assertThat(count.get()).as("deliveries").isEqualTo(records);
    return perSecond;
  }

  /** Members get their assignment seconds after they join, which is not to be measured. */
  private void join(ExecutorService threads) throws Exception {
    String group = topic.name();
    var earliest = new ConfigEntry("share.auto.offset.reset", "earliest");
    var change = List.of(new AlterConfigOp(earliest, AlterConfigOp.OpType.SET));
    var resource = new ConfigResource(ConfigResource.Type.GROUP, group);
    node.admin().incrementalAlterConfigs(Map.of(resource, change)).all().get();
    for (int index = 0; index < CONSUMERS; index++) {
      consumers.add(threads.submit(this::consume));
    }
    node.awaitThat("the assignment of all members", () -> hasFailed() || assigned() == CONSUMERS);
  }

  private long assigned() throws Exception {
    var described = node.admin().describeShareGroups(List.of(topic.name())).describedGroups();
    return described
        .get(topic.name())
        .toCompletionStage()
        .thenApply(
            group ->
                group.members().stream()
                    .filter(member -> !member.assignment().topicPartitions().isEmpty())
                    .count())
        .exceptionally(notYetCreated -> 0L)
        .toCompletableFuture()
        .get();
  }

  private long fill(long sizeBytes) throws Exception {
    gate.writeLock().lock();
    try {
      long records = ProduceLoad.fill(node.address(), topic, sizeBytes)[0];
      Machine.settleDisk();
      return records;
    } finally {
      gate.writeLock().unlock();
    }
  }

  private boolean hasFailed() {
    return consumers.stream().anyMatch(Future::isDone);
  }

  private BitSet consume() {
    var offsets = new BitSet();
    try (var consumer =
        new KafkaShareConsumer<>(
            Map.of("bootstrap.servers", node.bootstrapServers(), "group.id", topic.name()),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.subscribe(List.of(topic.name()));
      while (!stopped.get()) {
        gate.readLock().lock();
        try {
          var records = consumer.poll(POLL);
          records.forEach(record -> offsets.set(Math.toIntExact(record.offset())));
          count.addAndGet(records.count());
        } finally {
          gate.readLock().unlock();
        }
      }
      assertThat(consumer.commitSync().values()).allMatch(Optional::isEmpty);
    }
    return offsets;
  }
}
