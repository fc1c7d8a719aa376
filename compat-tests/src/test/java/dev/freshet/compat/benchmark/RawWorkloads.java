package dev.freshet.compat.benchmark;

import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;

/** Produce and fetch without a stock client, which would use up a small machine by itself. */
final class RawWorkloads {
  private static final int CONNECTIONS = 4;

  /** Ends a measurement early, to bound the disk used and the kernel's background writing. */
  private static final long MAX_PRODUCED_BYTES = 2_000_000_000L;

  private static final long FETCHED_LOG_BYTES = 256_000_000;
  private static final int FETCH_BYTES = 1 << 20;

  /** Full fetches come too slowly for the JIT compiler to notice, so small ones go first. */
  private static final int WARM_UP_FETCHES = 5_000;

  private RawWorkloads() {}

  static void produceSingleRecords(Trials trials) throws Exception {
    trials.onSharedBrokers(
        produce("1 record", JsonRecords.single()), Trials.NEW_PATH, Flush.values());
  }

  static void produceBatches(Trials trials, CompressionType codec) throws Exception {
    var batch = JsonRecords.batch(JsonRecords.PER_FULL_BATCH, Compression.of(codec).build());
    String content = codec == CompressionType.NONE ? "16 KiB" : "16 KiB in " + codec.name;
    trials.onSharedBrokers(produce(content, batch), Trials.KNOWN_PATH, Flush.NEVER, Flush.DEFAULT);
  }

  static Trials.Load produce(String content, MemoryRecords batch) {
    return (node, flush, time) -> {
      LoadTopic topic = node.createTopic(CONNECTIONS, flush.topicConfig());
      String name = "Produce " + content + ", " + flush.description();
      List<Figure> figures;
      try (var load = new ProduceLoad(node.address(), topic, CONNECTIONS, batch)) {
        long cpuNanos = node.usage().cpuNanos();
        var elapsed = new Stopwatch();
        long requests = load.run(time, MAX_PRODUCED_BYTES);
        double seconds = elapsed.seconds();
        cpuNanos = node.usage().cpuNanos() - cpuNanos;
        load.checkStored();
        figures =
            List.of(
                new Figure(name + " (requests/s)", requests / seconds),
                new Figure(name + " (CPU µs/request)", cpuNanos / 1e3 / requests));
      }
      node.deleteTopic(topic);
      return figures;
    };
  }

  static void fetch(Trials trials) throws Exception {
    long logBytes = trials.options().scaled(FETCHED_LOG_BYTES);
    trials.onSharedBrokers(
        (node, flush, time) -> fetch(node, logBytes, time), Trials.NEW_PATH, Flush.NEVER);
  }

  private static List<Figure> fetch(Node node, long logBytes, Duration time) throws Exception {
    LoadTopic topic = node.createTopic(1, Flush.NEVER.topicConfig());
    long endOffset = ProduceLoad.fill(node.address(), topic, logBytes)[0];
    node.settleDisk();

    List<Figure> figures;
    try (var client = new DirectClient(node.address())) {
      for (int i = 0; i < WARM_UP_FETCHES; i++) {
        client.fetch(topic, 0, 0, 1);
      }
      long cpuNanos = node.usage().cpuNanos();
      var elapsed = new Stopwatch();
      long bytes = 0;
      long offset = 0;
      do {
        long from = offset;
        // The iterator leaves out a last batch that the size limit cut short.
        for (RecordBatch batch : client.fetch(topic, 0, from, FETCH_BYTES).batches()) {
          if (batch.baseOffset() != offset) {
            throw new AssertionError(
                "Expected offset " + offset + " but fetched " + batch.baseOffset());
          }
          offset = batch.nextOffset();
          bytes += batch.sizeInBytes();
        }
        if (offset == from) {
          throw new AssertionError("A fetch at offset " + from + " returned no whole batch");
        }
        offset %= endOffset;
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
