package dev.freshet.server.controls;

import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.transaction.Found;
import dev.freshet.server.transaction.Transaction;
import dev.freshet.storage.log.Log;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A commit can be acknowledged, and its offsets can show, while markers are still on their way. A
 * consumer just polls again, but a test that looks once would miss records now and then.
 */
final class DecidedTransactions {
  private DecidedTransactions() {}

  /** Blocks until those that have been decided by now have ended in some partitions of a topic. */
  static void awaitMarkers(Nodes nodes, TopicImage topic, List<Integer> indexes) {
    if (indexes.stream().anyMatch(index -> isHeldBack(nodes.partition(topic, index).log()))) {
      Set<Transaction> decided = endingIn(nodes, topic.name());
      Patience.until(
          () -> decided.isEmpty() || Collections.disjoint(decided, endingIn(nodes, topic.name())),
          "A transaction in " + topic.name() + " is decided, but its end cannot be written.");
    }
  }

  private static boolean isHeldBack(Log log) {
    return log.stableEnd().offset() < log.highWatermark().offset();
  }

  private static Set<Transaction> endingIn(Nodes nodes, String topic) {
    Set<Transaction> ending = new HashSet<>();
    for (Node node : nodes.live()) {
      for (Found found : Patience.resultOf(node.transactions().list())) {
        for (Transaction each : found.transactions().values()) {
          if (each.phase().isPrepared()
              && each.partitions().stream().anyMatch(part -> part.topic().equals(topic))) {
            ending.add(each);
          }
        }
      }
    }
    return ending;
  }
}
