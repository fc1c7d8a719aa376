package dev.freshet.server.controls;

import dev.freshet.server.coordinator.Coordinator;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.TopicNames;
import dev.freshet.server.partition.Partition;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * The brokers of one cluster that run in this JVM, and which of them is in charge of what. Safe for
 * any thread.
 */
final class Nodes {
  private final Map<Integer, Node> running = new ConcurrentSkipListMap<>();

  /** Also those that are stopped now. Any other broker of the cluster is in another process. */
  private final Set<Integer> known = ConcurrentHashMap.newKeySet();

  void add(Node node) {
    known.add(node.id());
    running.put(node.id(), node);
  }

  void remove(Node node) {
    running.remove(node.id(), node);
  }

  /** Those that run and are not fenced. One that was cut off could answer nothing. */
  List<Node> live() {
    MetadataImage image = image();
    return running.values().stream()
        .filter(
            node -> image.liveBrokers().stream().anyMatch(broker -> broker.nodeId() == node.id()))
        .toList();
  }

  boolean knows(int nodeId) {
    return known.contains(nodeId);
  }

  /** The node with the newest metadata, and so not one that was cut off from the others. */
  Node bestInformed() {
    return running.values().stream()
        .max(Comparator.comparingLong(node -> node.controller().sequence()))
        .orElseThrow(() -> ControlException.unavailable("No broker is running."));
  }

  MetadataImage image() {
    return bestInformed().image();
  }

  TopicImage topic(String name) {
    TopicImage topic = image().topic(name);
    if (topic == null) {
      throw ControlException.notFound("topic", name);
    }
    return topic;
  }

  /** Refuses something that would be wrong if only a part of the cluster did it. */
  void requireWholeCluster(String deed, String remedy) {
    for (BrokerImage broker : image().brokers()) {
      if (!knows(broker.nodeId())) {
        throw new ControlException(
            ControlException.Reason.ELSEWHERE,
            "Cannot %s: that takes the whole cluster, and node %d runs in another process. %s"
                .formatted(deed, broker.nodeId(), remedy));
      }
    }
  }

  Node leaderOf(TopicImage topic, int index) {
    return leaderOf(topic, index, "Partition " + topic.name() + "-" + index, "leader");
  }

  /** A partition at its leader. */
  Partition partition(TopicImage topic, int index) {
    Partition partition = leaderOf(topic, index).partitions().get(topic.id(), index);
    if (partition == null || !partition.log().isOnline() || !partition.knowsCommittedEnd()) {
      throw ControlException.unavailable(
          "Partition " + topic.name() + "-" + index + " is offline, or is changing its leader.");
    }
    return partition;
  }

  /** Returns null if no group has ever looked for its coordinator. */
  @Nullable Node coordinatorOf(String groupId) {
    TopicImage topic = image().topic(TopicNames.CONSUMER_OFFSETS);
    if (topic == null) {
      return null;
    }
    int index = Coordinator.partitionFor(groupId, topic.partitions().size());
    return leaderOf(topic, index, "Group " + ControlException.quoted(groupId), "coordinator");
  }

  private Node leaderOf(TopicImage topic, int index, String subject, String role) {
    int leader = topic.partitions().get(index).leader();
    Node node = running.get(leader);
    if (node != null) {
      return node;
    }
    if (leader < 0 || knows(leader)) {
      throw ControlException.unavailable(subject + " has no running " + role + ".");
    }
    throw new ControlException(
        ControlException.Reason.ELSEWHERE,
        "%s has its %s on node %d. Ask that node.".formatted(subject, role, leader));
  }
}
