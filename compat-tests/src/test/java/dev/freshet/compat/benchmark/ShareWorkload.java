package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Stock share consumers that work off the stored records of one partition together. */
final class ShareWorkload {
  private static final String STATE_TOPIC = "__share_group_state";
  private static final int CONSUMERS = 3;

  /**
   * The load lasts as long as its records do. This many take Kafka about the time that is asked.
   */
  private static final long BYTES_PER_SECOND = 100_000_000;

  private static final Duration POLL = Duration.ofMillis(20);
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private final Node node;
  private final LoadTopic topic;
  private final BitSet received = new BitSet();
  private final AtomicLong count = new AtomicLong();
  private final AtomicBoolean stopped = new AtomicBoolean();
  private final CountDownLatch assigned = new CountDownLatch(CONSUMERS);
  private final Semaphore go = new Semaphore(0);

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
    long records = ProduceLoad.fill(node.address(), topic, sizeBytes)[0];
    Machine.settleDisk();
    double perSecond = new ShareWorkload(node, topic).workOff(records, flush);
    node.deleteTopic(topic);
    return List.of(
        new Figure("Three share consumers, " + flush.description() + " (records/s)", perSecond));
  }

  private double workOff(long records, Flush flush) throws Exception {
    var group = new ConfigResource(ConfigResource.Type.GROUP, topic.name());
    var earliest = new ConfigEntry("share.auto.offset.reset", "earliest");
    var change = new AlterConfigOp(earliest, AlterConfigOp.OpType.SET);
    node.admin().incrementalAlterConfigs(Map.of(group, List.of(change))).all().get();
    ExecutorService threads = Executors.newFixedThreadPool(CONSUMERS);
    List<Future<?>> consumers = new ArrayList<>();
    double perSecond;
    try {
      for (int index = 0; index < CONSUMERS; index++) {
        consumers.add(threads.submit(this::consume));
      }
      // Members join seconds apart, so each waits with its first records until all have some.
      assertThat(assigned.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)).as("all joined").isTrue();
      node.overrideTopicSetting(
          STATE_TOPIC, "flush.messages", flush.topicConfig().get("flush.messages"));
      long before = count.get();
      var elapsed = new Stopwatch();
      go.release(CONSUMERS);
      node.awaitThat("the delivery of all records", () -> count.get() >= records);
      perSecond = (records - before) / elapsed.seconds();
    } finally {
      stopped.set(true);
      go.release(CONSUMERS);
      threads.shutdown();
      for (Future<?> consumer : consumers) {
        consumer.get();
      }
    }
    assertThat((long) received.nextClearBit(0)).as("the first offset missing").isEqualTo(records);
    assertThat(count.get()).as("deliveries").isEqualTo(records);
    return perSecond;
  }

  private void consume() {
    var own = new BitSet();
    try (var consumer =
        new KafkaShareConsumer<>(
            Map.of("bootstrap.servers", node.bootstrapServers(), "group.id", topic.name()),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.subscribe(List.of(topic.name()));
      while (!stopped.get()) {
        boolean first = own.isEmpty();
        var records = consumer.poll(POLL);
        records.forEach(record -> own.set(Math.toIntExact(record.offset())));
        count.addAndGet(records.count());
        if (first && !records.isEmpty()) {
          assertThat(consumer.commitSync().values()).containsOnly(Optional.empty());
          assigned.countDown();
          go.acquireUninterruptibly();
        }
      }
      assertThat(consumer.commitSync().values()).allMatch(Optional::isEmpty);
    }
    synchronized (received) {
      received.or(own);
    }
  }
}
