package dev.freshet.server.controls;

import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.security.acl.Access;
import dev.freshet.storage.cleanup.CompactionPolicy;
import dev.freshet.storage.log.Log;
import java.util.ArrayList;
import java.util.List;

/** Compacts a topic now, on every replica that is in sync and within reach. */
final class Compaction {
  private Compaction() {}

  static void run(Nodes nodes, String name, long nowMs) {
    List<Partition> leaders = Patience.retrying(() -> leadersOf(nodes, name));
    TopicImage topic = nodes.topic(name);
    DecidedTransactions.awaitMarkers(
        nodes, topic, TopicRecords.partitionsOf(topic, RecordQuery.of(name)));
    Sightings inTheWay = new Sightings(nodes, Access.ALL);
    boolean held = false;
    for (Partition leader : leaders) {
      CompactionPolicy policy = leader.settings().compaction();
      if (policy == null) {
        throw ControlException.invalid(
            "Topic "
                + ControlException.quoted(name)
                + " is not compacted. Set its cleanup.policy to compact.");
      }
      Log log = leader.log();
      int index = log.id().partition();
      long stableOffset = log.stableEnd().offset();
      for (Node node : nodes.live()) {
        Partition replica = node.partitions().replica(topic.id(), index);
        if (replica != null && topic.partitions().get(index).isr().contains(node.id())) {
          Patience.until(
              () -> replica.log().stableEnd().offset() >= stableOffset,
              "Node " + node.id() + " is not catching up on " + log.id().name() + ".");
          new LogWork(node).compact(replica, policy, nowMs);
        }
      }
      if (Math.max(log.marks().cleanedOffset(), log.startOffset()) < stableOffset) {
        held = true;
        inTheWay.openTransactions(log);
      }
    }
    if (held) {
      throw ControlException.unavailable(
          "Could not compact all of topic "
              + ControlException.quoted(name)
              + ": records that share a segment with an open transaction stay until it ends."
              + inTheWay);
    }
  }

  private static List<Partition> leadersOf(Nodes nodes, String name) {
    TopicImage topic = nodes.topic(name);
    List<Partition> leaders = new ArrayList<>();
    for (int index = 0; index < topic.partitions().size(); index++) {
      leaders.add(nodes.partition(topic, index));
    }
    return leaders;
  }
}
