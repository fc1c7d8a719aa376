package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Finished;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** What consumers that replay a log from the disk do to the latency of one at the tail. */
final class ColdReplayWorkload {
  /** Enough that every network thread of either broker serves one. */
  private static final int REPLAYS = 4;

  private static final long COLD_BYTES = 1_000_000_000;

  /** After each fetch. It leaves the processors idle time, so that waits for the disk show. */
  private static final Duration PAUSE = Duration.ofMillis(10);

  private ColdReplayWorkload() {}

  static void run(Trials trials) throws Exception {
    long sizeBytes = trials.options().scaled(COLD_BYTES);
    trials.onSharedBrokers(
        (node, flush, time) -> measure(node, sizeBytes, time), Trials.NEW_PATH, Flush.NEVER);
  }

  private static List<Figure> measure(Node node, long sizeBytes, Duration time) throws Exception {
    LoadTopic cold = node.createTopic(REPLAYS, Flush.NEVER.topicConfig());
    ProduceLoad.fill(node.address(), cold, sizeBytes);
    Machine.settleDisk(); // Only clean pages can be dropped.
    LoadTopic tail = node.createTopic(1, Flush.NEVER.topicConfig());

    var figures = new ArrayList<Figure>();
    try (var clients = new StockClients(node, tail)) {
      figures.addAll(Latencies.of(clients, time).figures("Producer to consumer with no replay"));
      figures.addAll(besideReplay("a paced cold replay", PAUSE, node, cold, clients, time));
      figures.addAll(
          besideReplay("a cold replay at full speed", Duration.ZERO, node, cold, clients, time));
    }
    node.deleteTopic(cold);
    node.deleteTopic(tail);
    return figures;
  }

  private static List<Figure> besideReplay(
      String name, Duration pause, Node node, LoadTopic cold, StockClients clients, Duration time)
      throws Exception {
    List<LogReading> replays = new ArrayList<>();
    long diskBytes = node.usage().diskReadBytes();
    var elapsed = new Stopwatch();
    var replayedBytes = new LongAdder();
    Latencies latencies;
    try (var background = new Background()) {
      for (int partition = 0; partition < REPLAYS; partition++) {
        var replay = new LogReading(node, cold, partition);
        replays.add(replay);
        Path folder = node.logDir().resolve(cold.name() + "-" + partition);
        background.repeat(pause, turn -> replayedBytes.add(readCold(replay, folder)));
      }
      latencies = Latencies.of(clients, time);
    } finally {
      for (LogReading replay : replays) {
        replay.close();
      }
    }
    diskBytes = node.usage().diskReadBytes() - diskBytes;
    double diskBytesPerSecond = diskBytes / elapsed.seconds();
    assertThat(diskBytes)
        .as("bytes that came from the disk")
        .isGreaterThan(replayedBytes.sum() / 2);

    var figures = new ArrayList<>(latencies.figures("Producer to consumer beside " + name));
    figures.add(new Figure("Read from the disk by " + name + " (MB/s)", diskBytesPerSecond / 1e6));
    return figures;
  }

  /** Before each pass, has the kernel drop the partition's segments from the page cache. */
  private static long readCold(LogReading replay, Path folder) throws IOException {
    if (replay.isAtStart()) {
      try (var segments = Files.newDirectoryStream(folder, "*.log")) {
        for (Path segment : segments) {
          Finished.run(List.of("dd", "if=" + segment, "iflag=nocache", "count=0"), "")
              .assertSuccess();
        }
      }
    }
    return replay.next();
  }
}
