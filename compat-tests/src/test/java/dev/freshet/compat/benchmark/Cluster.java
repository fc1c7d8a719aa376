package dev.freshet.compat.benchmark;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.ClusterProcess.Role;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;

/** Three nodes that are each a broker and a controller, with the default timeouts. */
final class Cluster {
  static final int SIZE = 3;

  private final ClusterProcess processes;
  private final List<Node> nodes;

  Cluster(BrokerKind kind) {
    processes = ClusterProcess.create(kind, Collections.nCopies(SIZE, Role.COMBINED));
    // A leader that returned by itself would count as a failover.
    var settings = Map.of("min.insync.replicas", "2", "auto.leader.rebalance.enable", "false");
    nodes = processes.nodes().stream().map(process -> new Node(process, settings)).toList();
  }

  ClusterProcess processes() {
    return processes;
  }

  List<Node> nodes() {
    return nodes;
  }

  /** The id of the node that follows one, in a circle. */
  static int after(int nodeId) {
    return nodeId % SIZE + 1;
  }

  /** Returns when all three replicas of every partition are in sync. */
  LoadTopic createTopic(int partitions, IntUnaryOperator leaderOf, Map<String, String> config) {
    Map<Integer, List<Integer>> replicas = new HashMap<>();
    for (int index = 0; index < partitions; index++) {
      var ids = IntStream.iterate(leaderOf.applyAsInt(index), Cluster::after).limit(SIZE);
      replicas.put(index, ids.boxed().toList());
    }
    Topic topic = processes.createTopic(new NewTopic(Names.unique("t"), replicas).configs(config));
    return new LoadTopic(topic.name(), topic.id(), partitions);
  }

  /** Returns when the topic's files are gone from all nodes. */
  void deleteTopic(LoadTopic topic) throws Exception {
    try (var admin = processes.admin()) {
      admin.deleteTopics(List.of(topic.name())).all().get();
    }
    for (Node node : nodes) {
      node.awaitRemoval(topic);
    }
  }

  /** A topic's partitions as one node sees them. */
  List<MetadataResponsePartition> describe(LoadTopic topic, int nodeId) {
    BrokerProcess asked = processes.node(nodeId);
    return processes.metadata(asked).topics().find(topic.name()).partitions();
  }

  long cpuNanos() throws Exception {
    long sum = 0;
    for (Node node : nodes) {
      sum += node.usage().cpuNanos();
    }
    return sum;
  }
}
