package dev.freshet.compat.faults;

import dev.freshet.compat.harness.ClusterProcess;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;

/** An application with a thread of its own, which repeats one step until it is told to stop. */
abstract class Client {
  /** What the clients of one run share. */
  record Setting(ClusterProcess cluster, History history, long seed) {}

  static final int PARTITIONS = 3;

  /** Leaves most of a small machine to the brokers. */
  private static final long PAUSE_NANOS = 20_000_000;

  /** Longer than any fault, so that no call has cause to give up. */
  private static final int PATIENCE_MS = 300_000;

  final String name;
  final History history;
  final Random random;
  private final ClusterProcess cluster;
  private final Thread thread;
  private final AtomicLong successes = new AtomicLong();
  private volatile boolean stopping;

  Client(String name, Setting setting) {
    this.name = name;
    history = setting.history();
    cluster = setting.cluster();
    random = new Random(setting.seed() + name.hashCode());
    thread = new Thread(this::run, name);
    thread.setDaemon(true);
  }

  /** Returns whether it got something done that needs the cluster. */
  abstract boolean step() throws Exception;

  abstract void close() throws InterruptedException;

  static List<TopicPartition> partitionsOf(String topic) {
    return IntStream.range(0, PARTITIONS).mapToObj(i -> new TopicPartition(topic, i)).toList();
  }

  void start() {
    thread.start();
  }

  long successes() {
    return successes.get();
  }

  void askToStop() {
    stopping = true;
  }

  boolean isRunning() {
    return thread.isAlive();
  }

  KafkaProducer<String, String> producer(Map<String, Object> settings) {
    var all = withQuickRetries(settings);
    all.put("max.block.ms", PATIENCE_MS);
    all.put("delivery.timeout.ms", PATIENCE_MS);
    return cluster.producer(all);
  }

  KafkaConsumer<String, String> consumer(Map<String, Object> settings) {
    var all = withQuickRetries(settings);
    all.put("default.api.timeout.ms", PATIENCE_MS);
    all.put("isolation.level", "read_committed");
    return cluster.consumer(all);
  }

  /** Clients leave a frozen node while it is frozen, and so repeat requests that it still holds. */
  private Map<String, Object> withQuickRetries(Map<String, Object> settings) {
    var all = new HashMap<>(settings);
    all.put("client.id", name);
    all.put("request.timeout.ms", 1500);
    all.put("socket.connection.setup.timeout.ms", 1000);
    all.put("socket.connection.setup.timeout.max.ms", 1000);
    all.put("reconnect.backoff.max.ms", 200);
    all.put("retry.backoff.max.ms", 200);
    all.put("metadata.max.age.ms", 1000);
    return all;
  }

  private void run() {
    try {
      while (!stopping) {
        if (step()) {
          successes.incrementAndGet();
        }
        LockSupport.parkNanos(PAUSE_NANOS);
      }
      close();
    } catch (Exception | AssertionError e) {
      e.printStackTrace();
      history.errors.add(name + " ended with " + e);
    }
  }
}
