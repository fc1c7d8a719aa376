package dev.freshet.compat.benchmark;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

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
    var values = new JsonRecords();
    LongStream.Builder samples = LongStream.builder();
    try (var clients = new StockClients(node, topic)) {
      clients.passRecord(values.nextValue()); // Connects, and joins the group.
      var elapsed = new Stopwatch();
      do {
        samples.add(clients.passRecord(values.nextValue()));
      } while (elapsed.isWithin(time));
    }
    node.deleteTopic(topic);

    long[] nanos = samples.build().sorted().toArray();
    String name = "Producer to consumer, " + flush.description();
    return List.of(
        new Figure(name + " (p50 µs)", nanos[nanos.length / 2] / 1e3),
        new Figure(name + " (p99 µs)", nanos[(int) (nanos.length * 0.99)] / 1e3));
  }

  static void commit(Trials trials) throws Exception {
    trials.onSharedBrokers(
        StockClientWorkloads::commit, Trials.NEW_PATH, Flush.NEVER, Flush.DEFAULT);
  }

  private static List<Figure> commit(Node node, Flush flush, Duration time) throws Exception {
    LoadTopic topic = node.createTopic(1, Map.of());
    double perSecond;
    try (var clients = new StockClients(node, topic)) {
      clients.passRecord(new JsonRecords().nextValue()); // From here on the offsets topic exists.
      node.overrideTopicSetting(
          OFFSETS_TOPIC, "flush.messages", flush.topicConfig().get("flush.messages"));
      var elapsed = new Stopwatch();
      long commits = 0;
      do {
        clients.commit(++commits);
      } while (elapsed.isWithin(time));
      perSecond = commits / elapsed.seconds();
      clients.checkCommitted(commits);
    }
    node.deleteTopic(topic);
    return List.of(new Figure("`commitSync`, " + flush.description() + " (commits/s)", perSecond));
  }
}
