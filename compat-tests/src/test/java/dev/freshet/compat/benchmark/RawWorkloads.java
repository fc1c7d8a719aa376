package dev.freshet.compat.benchmark;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Produce and fetch without a stock client, which would use up a small machine by itself. */
final class RawWorkloads {
  static final int CONNECTIONS = 4;

  /** Ends a measurement early, to bound the disk used and the kernel's background writing. */
  private static final long MAX_PRODUCED_BYTES = 2_000_000_000L;

  private static final long FETCHED_LOG_BYTES = 256_000_000;

  /** Full fetches come too slowly for the JIT compiler to notice, so small ones go first. */
  private static final int WARM_UP_FETCHES = 5_000;

  private RawWorkloads() {}

  static void produceSingleRecords(Trials trials) throws Exception {
    trials.onSharedBrokers(
        produce("1 record", JsonRecords.single()), Trials.NEW_PATH, Flush.values());
    measureFloor(trials, "1 record", JsonRecords.single());
  }

  static void produceBatches(Trials trials, CompressionType codec) throws Exception {
    var batch = JsonRecords.batch(JsonRecords.PER_FULL_BATCH, Compression.of(codec).build());
    String content = codec == CompressionType.NONE ? "16 KiB" : "16 KiB in " + codec.name;
    trials.onSharedBrokers(produce(content, batch), Trials.KNOWN_PATH, Flush.NEVER, Flush.DEFAULT);
    measureFloor(trials, content, batch);
  }

  static Trials.Load produce(String content, MemoryRecords batch) {
    return (node, flush, time) -> {
      LoadTopic topic = node.createTopic(CONNECTIONS, flush.topicConfig());
      List<Figure> figures;
      try (var load = new ProduceLoad(node.address(), topic, CONNECTIONS, batch)) {
        figures = time(nameOf(content, flush), load, node.usage(), time);
        load.checkStored();
      }
      node.deleteTopic(topic);
      return figures;
    };
  }

  static List<Figure> time(String name, ProduceLoad load, Usage server, Duration time)
      throws IOException {
    long cpuNanos = server.cpuNanos();
    var elapsed = new Stopwatch();
    long requests = load.run(time, MAX_PRODUCED_BYTES);
    double seconds = elapsed.seconds();
    cpuNanos = server.cpuNanos() - cpuNanos;
    return List.of(
        new Figure(name + " (requests/s)", requests / seconds),
        new Figure(name + " (CPU µs/request)", cpuNanos / 1e3 / requests));
  }

  private static void measureFloor(Trials trials, String content, MemoryRecords batch)
      throws Exception {
    Options options = trials.options();
    if (!options.flushes.contains(Flush.NEVER)) {
      return;
    }
    String name = nameOf(content, Flush.NEVER);
    try (var floor = new Floor()) {
      floor.measure(name, batch, options.warmUpTime().dividedBy(Trials.KNOWN_PATH));
      for (int round = 0; round < options.rounds; round++) {
        floor.measure(name, batch, options.measuringTime()).forEach(trials.samples()::addFloor);
      }
    }
  }

  private static String nameOf(String content, Flush flush) {
    return "Produce " + content + ", " + flush.description();
  }

  static void fetch(Trials trials) throws Exception {
    long logBytes = trials.options().scaled(FETCHED_LOG_BYTES);
    trials.onSharedBrokers(
        (node, flush, time) -> fetch(node, logBytes, time), Trials.NEW_PATH, Flush.NEVER);
  }

  private static List<Figure> fetch(Node node, long logBytes, Duration time) throws Exception {
    LoadTopic topic = node.createTopic(1, Flush.NEVER.topicConfig());
    ProduceLoad.fill(node.address(), topic, logBytes);
    Machine.settleDisk();

    List<Figure> figures;
    try (var client = new DirectClient(node.address());
        var reading = new LogReading(node, topic, 0)) {
      for (int i = 0; i < WARM_UP_FETCHES; i++) {
        client.fetch(topic, 0, 0, 1);
      }
      long cpuNanos = node.usage().cpuNanos();
      var elapsed = new Stopwatch();
      long bytes = 0;
      do {
        bytes += reading.next();
      } while (elapsed.isWithin(time));
      double seconds = elapsed.seconds();
      cpuNanos = node.usage().cpuNanos() - cpuNanos;
      figures =
          List.of(
              new Figure("Fetch cached data (MB/s)", bytes / 1e6 / seconds),
              new Figure("Fetch cached data (CPU ms/GB)", cpuNanos / 1e6 / (bytes / 1e9)));
    }
    node.deleteTopic(topic);
    return figures;
  }
}
