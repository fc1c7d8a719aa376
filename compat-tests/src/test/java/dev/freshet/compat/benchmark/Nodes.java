package dev.freshet.compat.benchmark;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The brokers that exist. One that a failed workload leaves behind is here to show its log. */
final class Nodes {
  private static final int LOG_TAIL_CHARS = 4_000;

  private final Set<Node> all = new LinkedHashSet<>();
  private final Map<BrokerKind, Node> shared = new EnumMap<>(BrokerKind.class);
  private final Map<BrokerKind, Cluster> clusters = new EnumMap<>(BrokerKind.class);

  /** Returns a broker that has not been started. */
  Node prepare(BrokerKind kind, Map<String, String> settings) {
    var node = new Node(BrokerProcess.create(kind), settings);
    all.add(node);
    return node;
  }

  boolean hasShared(BrokerKind kind) {
    return shared.containsKey(kind);
  }

  /** Returns a running broker with default settings, which stays warm between workloads. */
  Node shared(BrokerKind kind) throws Exception {
    if (!hasShared(kind)) {
      Node node = prepare(kind, Map.of());
      node.start();
      shared.put(kind, node);
    }
    return shared.get(kind);
  }

  /** Returns a running cluster, which stays warm between workloads. */
  Cluster cluster(BrokerKind kind) {
    if (!clusters.containsKey(kind)) {
      var cluster = new Cluster(kind);
      clusters.put(kind, cluster);
      all.addAll(cluster.nodes());
      cluster.processes().start();
    }
    return clusters.get(kind);
  }

  void printLogs() {
    for (Node node : all) {
      String log = node.log();
      System.err.println("The end of the log of " + node + ":");
      System.err.println(log.substring(Math.max(0, log.length() - LOG_TAIL_CHARS)));
    }
  }

  void discard(Node node) throws Exception {
    all.remove(node);
    node.discard();
  }

  void discardAll() throws Exception {
    shared.clear();
    clusters.clear();
    for (Node node : List.copyOf(all)) {
      discard(node);
    }
  }
}
