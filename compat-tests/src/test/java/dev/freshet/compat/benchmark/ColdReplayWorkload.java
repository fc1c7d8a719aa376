package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.Finished;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What consumers that replay a log from the disk do to the latency of one at the tail. */
final class ColdReplayWorkload {
  /** Enough that every network thread of either broker serves one. */
  private static final int REPLAYS = 4;

  private static final long COLD_BYTES = 1_000_000_000;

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

    Latencies alone;
    Latencies beside;
    double diskBytesPerSecond;
    List<LogReading> replays = new ArrayList<>();
    try (var clients = new StockClients(node, tail)) {
      alone = Latencies.of(clients, time);
      long diskBytes = node.usage().diskReadBytes();
      var elapsed = new Stopwatch();
      try (var background = new Background()) {
        for (int partition = 0; partition < REPLAYS; partition++) {
          var replay = new LogReading(node, cold, partition);
          replays.add(replay);
          Path folder = node.logDir().resolve(cold.name() + "-" + partition);
          background.repeat(Duration.ZERO, turn -> readCold(replay, folder));
        }
        beside = Latencies.of(clients, time);
      }
      diskBytesPerSecond = (node.usage().diskReadBytes() - diskBytes) / elapsed.seconds();
    } finally {
      for (LogReading replay : replays) {
        replay.close();
      }
    }
    assertThat(diskBytesPerSecond).as("bytes per second that came from the disk").isPositive();
    node.deleteTopic(cold);
    node.deleteTopic(tail);

    var figures = new ArrayList<>(beside.figures("Producer to consumer beside a cold replay"));
    figures.add(
        new Figure("p99 beside the replay ÷ alone", beside.p99Micros() / alone.p99Micros()));
    figures.add(new Figure("The replay, from the disk (MB/s)", diskBytesPerSecond / 1e6));
    return figures;
  }

  /** Before each pass, has the kernel drop the partition's segments from the page cache. */
  private static void readCold(LogReading replay, Path folder) throws IOException {
    if (replay.isAtStart()) {
      try (var segments = Files.newDirectoryStream(folder, "*.log")) {
        for (Path segment : segments) {
          Finished.run(List.of("dd", "if=" + segment, "iflag=nocache", "count=0"), "")
              .assertSuccess();
        }
      }
    }
    replay.next();
  }
}
