package dev.freshet.compat.benchmark;

import dev.freshet.compat.harness.BrokerKind;
import java.util.List;
import java.util.Map;

/** From starting a broker on an empty folder to its first answer and its first committed record. */
final class LaunchWorkload {
  private LaunchWorkload() {}

  static void run(Trials trials) throws Exception {
    Trials.Trial launch = trials.onFreshBroker(Flush.BROKER_NEVER_SYNCS, LaunchWorkload::measure);
    // An untimed launch loads the clients' classes here and brings the broker's files into cache.
    for (BrokerKind broker : trials.brokers()) {
      launch.measure(broker);
    }
    trials.inRounds(launch);
  }

  private static List<Figure> measure(Node node) throws Exception {
    var elapsed = new Stopwatch();
    node.start();
    double answerMs = elapsed.millis();
    try (var clients = new StockClients(node, node.createTopic(1, Map.of()))) {
      clients.passRecord(new JsonRecords().nextValue());
      clients.commit(1);
      double commitMs = elapsed.millis();
      long residentBytes = node.usage().residentBytes();
      clients.checkCommitted(1);
      return List.of(
          new Figure("Launch to the first Metadata answer (ms)", answerMs),
          new Figure("Launch to a record produced, consumed and committed (ms)", commitMs),
          new Figure("Resident memory after that (MB)", residentBytes / 1e6));
    }
  }
}
