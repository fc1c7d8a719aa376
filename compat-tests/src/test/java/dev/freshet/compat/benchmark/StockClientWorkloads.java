package dev.freshet.compat.benchmark;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What an application sees through the stock Java client, one operation at a time. */
final class StockClientWorkloads {
  private static final String OFFSETS_TOPIC = "__consumer_offsets";

  private StockClientWorkloads() {}

  static void latency(Trials trials) throws Exception {
    trials.onSharedBrokers(
        StockClientWorkloads::latency, Trials.NEW_PATH, Flush.NEVER, Flush.DEFAULT);
  }

  private static List<Figure> latency(Node node, Flush flush, Duration time) throws Exception {
    LoadTopic topic = node.createTopic(1, flush.topicConfig());
    Latencies latencies;
    try (var clients = new StockClients(node, topic)) {
      latencies = Latencies.of(clients, time);
    }
    node.deleteTopic(topic);
    return latencies.figures("Producer to consumer, " + flush.description());
  }

  static void commit(Trials trials) throws Exception {
    trials.onSharedBrokers(
        StockClientWorkloads::commit, Trials.NEW_PATH, Flush.NEVER, Flush.DEFAULT);
  }

  private static List<Figure> commit(Node node, Flush flush, Duration time) throws Exception {
    LoadTopic topic = node.createTopic(1, Map.of());
    double perSecond;
    double cpuMicros;
    try (var clients = new StockClients(node, topic)) {
      clients.passRecord(new JsonRecords().nextValue()); // From here on the offsets topic exists.
      node.overrideTopicSetting(
          OFFSETS_TOPIC, "flush.messages", flush.topicConfig().get("flush.messages"));
      long cpuNanos = node.usage().cpuNanos();
      var elapsed = new Stopwatch();
      long commits = 0;
      do {
        clients.commit(++commits);
      } while (elapsed.isWithin(time));
      perSecond = commits / elapsed.seconds();
      cpuMicros = (node.usage().cpuNanos() - cpuNanos) / 1e3 / commits;
      clients.checkCommitted(commits);
    }
    node.deleteTopic(topic);
    String name = "`commitSync`, " + flush.description();
    return List.of(
        new Figure(name + " (commits/s)", perSecond),
        new Figure(name + " (CPU µs/commit)", cpuMicros));
  }
}
