package dev.freshet.server.replication;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.MemoryQuorum;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.cluster.ClusterMember;
import dev.freshet.server.metadata.cluster.Probe;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.disk.Operation;
import dev.freshet.storage.simulation.Choices;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Brokers that count from 1, and node 0, which is only a controller and never fails. */
final class Cluster implements AutoCloseable {
  final ManualClock clock = new ManualClock();
  final Decompressors decompressors = new Decompressors();
  final List<Throwable> fatal = new ArrayList<>();
  final List<Node> nodes = new ArrayList<>();
  final Network network = new Network(this);
  final Random random;
  final MemoryQuorum quorum;
  final Predicate<Operation> ignoredSyncs;
  final Controller controller;
  private final Map<String, String> settings;

  Cluster(long seed, int brokers, Map<String, String> settings, Predicate<Operation> ignoredSyncs) {
    this.settings = settings;
    this.ignoredSyncs = ignoredSyncs;
    random = new Random(new SplittableRandom(seed).nextLong());
    quorum = new MemoryQuorum(clock, random);
    quorum.elect(0);
    ClusterMember first = join(0, new Scheduler(clock, random));
    controller = first.controller();
    controller.subscribe(
        (next, changed, deleted) ->
            changed.forEach(
                topic ->
                    Choices.note(
                        "  at "
                            + clock.monotonicMs()
                            + " ms "
                            + topic.name()
                            + " is "
                            + topic.partitions().get(0))));
    finish(first.catchUp());
    for (int id = 1; id <= brokers; id++) {
      nodes.add(new Node(this, id));
    }
    nodes.forEach(Node::start);
    runUntil(
        "all brokers are active", () -> nodes.stream().allMatch(node -> image().isActive(node.id)));
  }

  ClusterMember join(int id, Scheduler life) {
    Probe probe = broker -> completedFuture(!node(broker.nodeId()).isRunning());
    return ClusterMember.start(
        quorum.join(id), configOf(id), "cluster", life, life, probe, random, fatal::add);
  }

  private BrokerConfig configOf(int id) {
    var all = new HashMap<>(settings);
    all.put("node.id", Integer.toString(id));
    all.put("log.dirs", "/");
    all.put("broker.rack", "rack-" + id);
    all.put("process.roles", id == 0 ? "controller" : "broker");
    all.put("controller.listener.names", "CONTROLLER");
    all.put("listeners", id == 0 ? "CONTROLLER://host-0:9093" : "PLAINTEXT://host-" + id + ":9092");
    all.put("controller.quorum.voters", "0@host-0:9093");
    all.putIfAbsent("replica.socket.timeout.ms", "500");
    try {
      return BrokerConfig.parse(all);
    } catch (ConfigException e) {
      throw new AssertionError(e);
    }
  }

  Node node(int id) {
    return nodes.get(id - 1);
  }

  MetadataImage image() {
    return controller.image();
  }

  PartitionImage partition(String topic) {
    return image().topic(topic).partitions().get(0);
  }

  /** A broker's replica of a topic's one partition; null if it has none, or does not run. */
  Partition replica(int nodeId, String topic) {
    Partitions partitions = node(nodeId).partitions;
    return partitions == null ? null : partitions.replica(topic, 0);
  }

  /** Creates a topic of one partition, and waits until its replicas know. */
  void create(String topic, List<Integer> replicas, Map<String, String> configs) {
    finish(
            controller.createTopics(
                List.of(new NewTopic(topic, -1, -1, List.of(replicas), configs)), false))
        .get(0)
        .value();
    runUntil(
        "the replicas exist", () -> replicas.stream().allMatch(id -> replica(id, topic) != null));
  }

  /** Whether each replica is in sync, as the start of its broker that now runs. */
  boolean isWhole() {
    MetadataImage image = image();
    return nodes.stream()
            .allMatch(
                node ->
                    node.isRunning()
                        && image.isActive(node.id)
                        && image.broker(node.id).epoch() == node.member.epoch())
        && image.topics().stream()
            .flatMap(topic -> topic.partitions().stream())
            .allMatch(partition -> partition.isr().containsAll(partition.replicas()));
  }

  void runUntil(String what, BooleanSupplier condition) {
    for (long waitedMs = 0; !condition.getAsBoolean(); waitedMs++) {
      if (waitedMs > 60_000 || !fatal.isEmpty()) {
        throw new AssertionError(
            "Waited in vain until " + what + ": " + image().topics(),
            fatal.isEmpty() ? null : fatal.get(0));
      }
      clock.advance(1);
    }
  }

  <T> T finish(CompletableFuture<T> future) {
    runUntil("an answer comes", future::isDone);
    return future.join();
  }

  @Override
  public void close() {
    nodes.stream().filter(Node::isRunning).forEach(Node::kill);
    decompressors.close();
    assertThat(fatal).as("broken invariants").isEmpty();
  }
}
