package dev.freshet.compat.benchmark;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.LongAccumulator;

/** The most memory that a broker has resident while it is written to and read at full speed. */
final class MemoryWorkload {
  private static final long READ_LOG_BYTES = 64_000_000;
  private static final List<Trials.Load> WRITES =
      List.of(
          RawWorkloads.produce("1 record", JsonRecords.single()),
          RawWorkloads.produce("16 KiB", JsonRecords.fullBatch()));

  private MemoryWorkload() {}

  static void run(Trials trials) throws Exception {
    trials.onSharedBrokers(MemoryWorkload::measure, Trials.KNOWN_PATH, Flush.NEVER);
  }

  private static List<Figure> measure(Node node, Flush flush, Duration time) throws Exception {
    LoadTopic topic = node.createTopic(1, flush.topicConfig());
    ProduceLoad.fill(node.address(), topic, READ_LOG_BYTES);
    var mostBytes = new LongAccumulator(Math::max, 0);
    try (var reading = new LogReading(node, topic, 0);
        var background = new Background()) {
      background.repeat(Duration.ZERO, turn -> reading.next());
      background.repeat(
          Duration.ofMillis(100), turn -> mostBytes.accumulate(node.usage().residentBytes()));
      for (Trials.Load writes : WRITES) {
        writes.measure(node, flush, time);
      }
    }
    node.deleteTopic(topic);
    return List.of(new Figure("Resident memory under sustained load (MB)", mostBytes.get() / 1e6));
  }
}
