package dev.freshet.compat.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/** Draws faults from a seed, and does each to the cluster and undoes it. */
final class Faults {
  enum Kind {
    KILL_ONE,
    KILL_CONTROLLER,
    KILL_ALL,
    TERMINATE_ONE,
    PAUSE_ONE,
    PAUSE_CONTROLLER,
    ISOLATE_ONE,
    ISOLATE_CONTROLLER,
    /** One node sends, but hears nothing. */
    DEAFEN_ONE,
    /** Two nodes lose each other, and the third reaches both. */
    CUT_LINK
  }

  /**
   * One fault.
   *
   * @param node whom it hits, unless it is for the controller or for all
   * @param outlastsFailover whether it holds until the others have dropped that node
   * @param holdMs how long it holds, after that if so
   */
  record Fault(Kind kind, int node, boolean outlastsFailover, int holdMs) {}

  private final ClusterProcess cluster;
  private final Network network;
  private final Random random;
  private final List<Kind> deck = new ArrayList<>();

  Faults(ClusterProcess cluster, Network network, long seed) {
    this.cluster = cluster;
    this.network = network;
    random = new Random(seed);
  }

  /** Every kind comes once before any comes again. */
  Fault draw() {
    if (deck.isEmpty()) {
      deck.addAll(List.of(Kind.values()));
      Collections.shuffle(deck, random);
    }
    Kind kind = deck.remove(0);
    int node = 1 + random.nextInt(cluster.nodes().size());
    return switch (kind) {
      case KILL_ALL -> new Fault(kind, node, false, 0);
      case CUT_LINK -> new Fault(kind, node, false, 1500 + random.nextInt(2000));
      default -> new Fault(kind, node, random.nextInt(4) > 0, 100 + random.nextInt(900));
    };
  }

  /** Returns once every node runs and is listed again, though it may not have caught up. */
  void inflict(Fault fault) throws InterruptedException {
    int id =
        switch (fault.kind()) {
          case KILL_CONTROLLER, PAUSE_CONTROLLER, ISOLATE_CONTROLLER -> cluster.leadingController();
          default -> fault.node();
        };
    BrokerProcess victim = cluster.node(id);
    List<BrokerProcess> others = cluster.nodes().stream().filter(node -> node != victim).toList();
    switch (fault.kind()) {
      case KILL_ONE, KILL_CONTROLLER -> victim.kill();
      case KILL_ALL -> cluster.nodes().parallelStream().forEach(BrokerProcess::kill);
      case TERMINATE_ONE -> victim.stop();
      case PAUSE_ONE, PAUSE_CONTROLLER -> victim.pause();
      case ISOLATE_ONE, ISOLATE_CONTROLLER -> others.forEach(other -> separate(id, other.nodeId()));
      case DEAFEN_ONE -> others.forEach(other -> network.cut(other.nodeId(), id));
      case CUT_LINK -> separate(id, id % cluster.nodes().size() + 1);
    }
    if (fault.outlastsFailover()) {
      cluster.await(
          () ->
              assertThat(cluster.metadata(others.get(0)).brokers().find(id))
                  .as("node %d as the others list it", id)
                  .isNull());
    }
    TimeUnit.MILLISECONDS.sleep(fault.holdMs()); // This is the fault, not a wait for something.
    switch (fault.kind()) {
      case PAUSE_ONE, PAUSE_CONTROLLER -> victim.resume();
      case ISOLATE_ONE, ISOLATE_CONTROLLER, DEAFEN_ONE, CUT_LINK -> network.heal();
      case KILL_ALL -> cluster.start(cluster.nodes());
      default -> victim.launch();
    }
    // A node that has exited by itself must fail the run, so this starts none.
    assertThat(cluster.nodes()).as("the nodes").allMatch(BrokerProcess::isAlive, "running");
    cluster.awaitBrokers();
  }

  private void separate(int one, int other) {
    network.cut(one, other);
    network.cut(other, one);
  }
}
