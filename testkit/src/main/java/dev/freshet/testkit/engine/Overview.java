package dev.freshet.testkit.engine;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.Outcome;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.metadata.cluster.Elections;
import dev.freshet.server.metadata.cluster.PartitionName;
import dev.freshet.server.metadata.cluster.Reassignments;
import dev.freshet.testkit.Controls;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.kafka.common.errors.RetriableException;

/**
 * Reads and changes the metadata through the nodes that run and are not isolated. A change returns
 * once all of those know it, so that a client gets the same answer from each.
 */
final class Overview {
  private static final long PAUSE_NANOS = 2_000_000;

  private final List<EmbeddedNode> nodes;

  Overview(List<EmbeddedNode> nodes) {
    this.nodes = nodes;
  }

  static NewTopic newTopic(String name, int partitions, Map<String, String> configs) {
    return new NewTopic(
        requireNonNull(name, "A topic needs a name."),
        partitions,
        NewTopic.DEFAULT,
        List.of(),
        Map.copyOf(configs));
  }

  MetadataImage image() {
    return bestInformed().image();
  }

  void createTopics(List<NewTopic> topics) {
    List<String> deeds = topics.stream().map(topic -> "create the topic " + topic.name()).toList();
    change(deeds, controller -> controller.createTopics(topics, false));
  }

  <T> void decide(Function<Decision, T> operation) {
    bestInformed().decide(operation).join();
    awaitAgreement();
  }

  /** Makes changes, each named by a deed for the message of its failure. */
  private <T> void change(
      List<String> deeds, Function<Controller, CompletableFuture<List<Outcome<T>>>> operation) {
    List<Outcome<T>> outcomes = operation.apply(bestInformed()).join();
    for (int i = 0; i < outcomes.size(); i++) {
      Outcome<T> outcome = outcomes.get(i);
      if (!outcome.succeeded()) {
        String message = "Cannot " + deeds.get(i) + ": " + outcome.message();
        throw outcome.error().exception() instanceof RetriableException
            ? new IllegalStateException(message)
            : new IllegalArgumentException(message);
      }
    }
    awaitAgreement();
  }

  int leaderOf(String topic, int index) {
    waitFor(
        "a node that runs and is not isolated to lead " + topic + "-" + index,
        () -> {
          int id = partition(topic, index).leader();
          return id >= 1 && id <= nodes.size() && isReachable(nodes.get(id - 1));
        });
    awaitAgreement();
    int id = partition(topic, index).leader();
    return id >= 1 ? id : leaderOf(topic, index);
  }

  void moveLeader(String topic, int index, EmbeddedNode node) {
    Integer id = node.id();
    String deed = "make node " + id + " the leader of " + topic + "-" + index;
    List<Integer> replicas = new ArrayList<>(partition(topic, index).replicas());
    if (!replicas.remove(id)) {
      throw new IllegalArgumentException(
          "Cannot " + deed + ": its replicas are on " + replicas + ".");
    }
    if (!isReachable(node)) {
      throw new IllegalStateException("Cannot " + deed + ": the node is down or isolated.");
    }
    if (!replicas.isEmpty()) {
      replicas.add(0, id);
      var name = new PartitionName(topic, index);
      var moves = List.of(new Reassignments.Move(name, replicas));
      change(
          List.of(deed),
          controller -> controller.decide(next -> Reassignments.start(next, moves, false)));
      waitFor("a way to " + deed + ", which must be in sync", () -> tryToElect(name, id));
    }
    awaitAgreement();
  }

  private boolean tryToElect(PartitionName name, int nodeId) {
    bestInformed()
        .decide(next -> Elections.hold(next, Elections.Type.PREFERRED, List.of(name)))
        .join();
    return partition(name.topic(), name.index()).leader() == nodeId;
  }

  /** Waits until each node knows all that any of them knows now. */
  void awaitAgreement() {
    if (nodes.size() > 1) {
      long sequence = bestInformed().sequence();
      waitFor(
          "all nodes to have the latest metadata",
          () -> controllers().stream().allMatch(each -> each.sequence() >= sequence));
    }
  }

  private PartitionImage partition(String topic, int index) {
    TopicImage found = image().topic(topic);
    if (found == null || index < 0 || index >= found.partitions().size()) {
      throw new IllegalArgumentException("There is no partition " + topic + "-" + index + ".");
    }
    return found.partitions().get(index);
  }

  private Controller bestInformed() {
    return controllers().stream()
        .max(Comparator.comparingLong(Controller::sequence))
        .orElseThrow(() -> new IllegalStateException("Every node is down or isolated."));
  }

  private List<Controller> controllers() {
    List<Controller> controllers = new ArrayList<>();
    for (EmbeddedNode node : nodes) {
      Controller controller = node.controller();
      if (controller != null && isReachable(node)) {
        controllers.add(controller);
      }
    }
    return controllers;
  }

  private boolean isReachable(EmbeddedNode node) {
    return node.isRunning() && (nodes.size() == 1 || !node.isIsolated());
  }

  private static void waitFor(String goal, BooleanSupplier reached) {
    long deadlineNanos = System.nanoTime() + Controls.DEFAULT_TIMEOUT.toNanos();
    while (!reached.getAsBoolean()) {
      if (System.nanoTime() - deadlineNanos > 0 || Thread.currentThread().isInterrupted()) {
        throw new IllegalStateException("Waited in vain for " + goal + ".");
      }
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }
}
