package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A stock producer with default settings that sends to each partition in turn, at a fixed rate. */
final class SteadyProducer implements AutoCloseable {
  private static final long INTERVAL_MS = 5;

  private final Cluster cluster;
  private final LoadTopic topic;
  private final KafkaProducer<byte[], byte[]> producer;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final byte[] value = new JsonRecords().nextValue();
  private final long storedBefore;
  private final AtomicLong sent = new AtomicLong();
  private final AtomicLong longestNanos = new AtomicLong();
  private final AtomicReference<Exception> failure = new AtomicReference<>();

  /** Returns when every partition has acknowledged a record, which is not timed. */
  SteadyProducer(Cluster cluster, LoadTopic topic) {
    this.cluster = cluster;
    this.topic = topic;
    storedBefore = stored();
    producer =
        new KafkaProducer<>(
            cluster.processes().clientConfig(Map.of()),
            new ByteArraySerializer(),
            new ByteArraySerializer());
    IntStream.range(0, topic.partitions()).forEach(index -> send());
    producer.flush();
    longestNanos.set(0);
    var unused = timer.scheduleAtFixedRate(this::send, 0, INTERVAL_MS, TimeUnit.MILLISECONDS);
  }

  /** Lets time pass, then waits for the answers to all that was sent until then. */
  void runFor(Duration time) throws InterruptedException {
    Thread.sleep(time.toMillis());
    producer.flush();
  }

  /** Checks that each record is stored once, and returns the longest that any waited, in ms. */
  double finish() throws InterruptedException {
    timer.shutdown();
    assertThat(timer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    producer.flush();
    assertThat(failure.get()).as("an error that the producer reported").isNull();
    assertThat(stored() - storedBefore).as("records stored").isEqualTo(sent.get());
    return longestNanos.get() / 1e6;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback has the outcome.
  private void send() {
    int partition = (int) (sent.getAndIncrement() % topic.partitions());
    var waited = new Stopwatch();
    producer.send(
        new ProducerRecord<>(topic.name(), partition, null, value),
        (stored, error) -> {
          longestNanos.accumulateAndGet(waited.nanos(), Math::max);
          failure.compareAndSet(null, error);
        });
  }

  private long stored() {
    var partitions =
        IntStream.range(0, topic.partitions()).mapToObj(i -> new TopicPartition(topic.name(), i));
    try (var consumer = cluster.processes().consumer(Map.of())) {
      return consumer.endOffsets(partitions.toList()).values().stream().mapToLong(end -> end).sum();
    }
  }

  @Override
  public void close() {
    timer.shutdown();
    producer.close(Duration.ZERO);
  }
}
