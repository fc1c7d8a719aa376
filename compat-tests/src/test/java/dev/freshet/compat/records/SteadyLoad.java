package dev.freshet.compat.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.Eventually;
import dev.freshet.compat.harness.Topic;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.record.internal.CompressionType;

/**
 * A stock producer and consumer that work on one topic, each in its own thread, until finished. The
 * producer numbers each partition's records from 0, so a record that is lost, repeated or reordered
 * shows as a number that differs from its offset.
 */
final class SteadyLoad implements AutoCloseable {
  private static final int PARTITIONS = 3;
  private static final String PADDING = "x".repeat(200);

  private final BrokerProcess broker;
  private final Topic topic;
  private final AtomicLong acknowledged = new AtomicLong();
  private final Queue<String> faults = new ConcurrentLinkedQueue<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final CompletableFuture<Long> producing;
  private final CompletableFuture<Void> consuming;
  private volatile boolean finishing;

  SteadyLoad(BrokerProcess broker, CompressionType codec) {
    this.broker = broker;
    topic = broker.createTopic(PARTITIONS, Map.of("internal.segment.bytes", "100000"));
    producing = CompletableFuture.supplyAsync(() -> produce(codec), threads);
    consuming = CompletableFuture.runAsync(this::consume, threads);
  }

  Topic topic() {
    return topic;
  }

  /** Waits until this many more records have been acknowledged. */
  void awaitMore(int records) {
    long target = acknowledged.get() + records;
    Eventually.holds(
        () -> assertThat(acknowledged.get()).as("after %s", firstFaults()).isGreaterThan(target));
  }

  /** Stops producing, and checks the whole log once more from its start. */
  void finishAndVerify() {
    finishing = true;
    long perPartition = producing.join();
    consuming.join();
    consume();
    assertThat(firstFaults()).isEmpty();
    assertThat(acknowledged).hasValue(perPartition * PARTITIONS);
    try (var client = broker.connect()) {
      assertThat(IntStream.range(0, PARTITIONS).mapToObj(index -> client.endOffset(topic, index)))
          .containsOnly(perPartition);
    }
  }

  @Override
  public void close() {
    finishing = true;
    threads.shutdownNow();
  }

  /** Returns how many records each partition was sent. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback takes the outcome.
  private long produce(CompressionType codec) {
    Map<String, Object> config = persistent();
    config.put("compression.type", codec.name);
    config.put("batch.size", 4_096);
    config.put("buffer.memory", 128 * 1024);
    config.put("max.block.ms", 600_000);
    config.put("delivery.timeout.ms", 600_000);
    long next = 0;
    try (var producer = broker.producer(config)) {
      for (; !finishing; next++) {
        long number = next;
        for (int index = 0; index < PARTITIONS; index++) {
          producer.send(
              new ProducerRecord<>(topic.name(), index, Long.toString(number), PADDING),
              (stored, failure) -> {
                if (failure != null || stored.offset() != number) {
                  faults.add(
                      "record " + number + " was answered " + (failure != null ? failure : stored));
                }
                acknowledged.incrementAndGet();
              });
        }
      }
    }
    return next;
  }

  private void consume() {
    Map<String, Object> config = persistent();
    config.put("auto.offset.reset", "none");
    config.put("fetch.max.wait.ms", 50);
    config.put("max.poll.records", 50_000);
    long[] read = new long[PARTITIONS];
    try (var consumer = broker.consumer(config)) {
      consumer.assign(IntStream.range(0, PARTITIONS).mapToObj(topic::partition).toList());
      consumer.assignment().forEach(partition -> consumer.seek(partition, 0));
      while (faults.isEmpty()
          && !(producing.isDone() && LongStream.of(read).min().orElseThrow() >= producing.join())) {
        for (var record : consumer.poll(Duration.ofMillis(50))) {
          long expected = read[record.partition()]++;
          if (record.offset() != expected
              || Long.parseLong(record.key()) != expected
              || !PADDING.equals(record.value())) {
            faults.add("in place of record " + expected + " came " + record);
          }
        }
      }
    }
  }

  private List<String> firstFaults() {
    return faults.stream().limit(5).toList();
  }

  /** Settings of a client that is back soon after its broker is. */
  static Map<String, Object> persistent() {
    return new HashMap<>(Map.of("reconnect.backoff.max.ms", 100, "retry.backoff.max.ms", 100));
  }
}
