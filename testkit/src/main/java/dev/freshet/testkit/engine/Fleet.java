package dev.freshet.testkit.engine;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.controls.Controls;
import dev.freshet.server.runtime.Links;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The nodes of one broker or cluster, and what they share. Safe for any thread. */
final class Fleet implements Links, AutoCloseable {
  private static final Duration LONGEST_START = Duration.ofMinutes(2);

  private final List<EmbeddedNode> nodes;
  private final boolean syncs;
  private final Controls controls = new Controls();
  private volatile @Nullable IllegalStateException death;
  private volatile boolean closed;

  Fleet(List<BrokerConfig> configs, boolean syncs) {
    this.syncs = syncs;
    List<EmbeddedNode> made = new ArrayList<>();
    for (BrokerConfig config : configs) {
      made.add(new EmbeddedNode(config, this));
    }
    nodes = List.copyOf(made);
  }

  List<EmbeddedNode> nodes() {
    return nodes;
  }

  boolean syncs() {
    return syncs;
  }

  Controls controls() {
    return controls;
  }

  @Override
  public boolean carries(int fromNode, int toNode) {
    return fromNode == toNode || (isLinked(fromNode) && isLinked(toNode));
  }

  private boolean isLinked(int nodeId) {
    return nodeId < 1 || nodeId > nodes.size() || nodes.get(nodeId - 1).isLinked();
  }

  /** Starts them side by side, since each waits for others. If one fails, the rest give up. */
  void start(List<EmbeddedNode> starting) {
    long deadlineNanos = System.nanoTime() + LONGEST_START.toNanos();
    var failed = new AtomicBoolean();
    BooleanSupplier giveUp = () -> closed || failed.get() || System.nanoTime() - deadlineNanos > 0;
    OwnThreads.forEach(starting, node -> node.start(giveUp), () -> failed.set(true));
    new Overview(nodes).awaitAgreement();
  }

  void stop() {
    OwnThreads.forEach(nodes, EmbeddedNode::stopAbruptly);
  }

  /** Whether a hand-over can succeed. One that cannot would only hold the stop up. */
  boolean canTakeOverFrom(EmbeddedNode node) {
    return !node.isIsolated() && isMajorityWith(node);
  }

  void requireMajorityWith(EmbeddedNode node) {
    requireOpen();
    if (nodes.size() > 1 && (node.isIsolated() || !isMajorityWith(node))) {
      throw new IllegalStateException(
          "Node "
              + node.id()
              + " cannot start until it reaches a majority of the nodes. Reconnect those that are"
              + " isolated, or restart the whole cluster.");
    }
  }

  private boolean isMajorityWith(EmbeddedNode node) {
    int count = 1;
    for (EmbeddedNode other : nodes) {
      count += other != node && other.isRunning() && !other.isIsolated() ? 1 : 0;
    }
    return 2 * count > nodes.size();
  }

  void noteDeath(EmbeddedNode node, Throwable failure) {
    LoggerFactory.getLogger(Fleet.class)
        .error("Stopping node {} after a fatal error", node.id(), failure);
    if (death == null) {
      death = new IllegalStateException("Node " + node.id() + " died of " + failure, failure);
    }
  }

  boolean isClosed() {
    return closed;
  }

  void requireOpen() {
    if (closed) {
      throw new IllegalStateException("This broker is closed.");
    }
  }

  @Override
  public void close() {
    closed = true;
    stop();
    IllegalStateException unreported = death;
    death = null;
    if (unreported != null) {
      throw unreported;
    }
  }
}
