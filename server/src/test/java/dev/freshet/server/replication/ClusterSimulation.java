package dev.freshet.server.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.metadata.cluster.PartitionName;
import dev.freshet.server.metadata.cluster.Reassignments;
import dev.freshet.server.partition.Partition;
import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.disk.Fault;
import dev.freshet.storage.disk.Operation;
import dev.freshet.storage.simulation.Choices;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.common.record.internal.SimpleRecord;

/**
 * One seeded run of four brokers under writes and faults. Where topics sync every write, any
 * brokers may lose power at any time. Otherwise, as for the loss of a disk, only one may until all
 * is well.
 */
final class ClusterSimulation implements AutoCloseable {
  private static final int STEPS = 400;
  private static final List<String> TOPICS = List.of("plain", "trimmed", "compacted");

  final Cluster cluster;
  private final Random random;
  private final boolean syncs;
  private final Choices steps;
  private final Map<String, History> histories = new TreeMap<>();
  private int nextValue;

  ClusterSimulation(long seed, Predicate<Operation> ignoredSyncs) {
    syncs = seed % 3 != 2;
    Map<String, String> settings =
        Map.of(
            "log.flush.interval.messages",
            syncs ? "1" : "1000000",
            "replica.lag.time.max.ms",
            "1500",
            "replica.fetch.max.bytes",
            seed % 2 == 0 ? "200" : "100000",
            "min.insync.replicas",
            "2");
    cluster = new Cluster(seed, 4, settings, ignoredSyncs);
    random = cluster.random;
    cluster.create("plain", List.of(1, 2, 3), Map.of());
    cluster.create("trimmed", List.of(2, 3, 4), Map.of("retention.bytes", "500"));
    cluster.create(
        "compacted",
        List.of(3, 4, 1),
        Map.of(
            "cleanup.policy",
            "compact",
            "delete.retention.ms",
            "0",
            "min.cleanable.dirty.ratio",
            "0"));
    TOPICS.forEach(topic -> histories.put(topic, new History(topic)));
    steps = new Choices(random);
    addWork();
    addFaults();
  }

  private void addWork() {
    steps.add("write", 60, () -> write(Choices.oneOf(random, TOPICS)));
    steps.add("let a moment pass", 40, () -> cluster.clock.advance(random.nextInt(12)));
    steps.add("let time pass", 12, () -> cluster.clock.advance(random.nextInt(1500)));
    steps.add("ask for the end", 15, this::askForEnd);
    steps.add("keep up", 20, this::keepUp);
    steps.add("delete records", 2, this::deleteRecords);
    steps.add("reassign", 1, this::reassign);
  }

  private void addFaults() {
    steps.add(
        "start all",
        6,
        () -> cluster.nodes.stream().filter(node -> !node.isRunning()).forEach(Node::start));
    steps.add("heal", 4, this::heal);
    steps.add("kill", 2, () -> onRunningNode(Node::kill));
    steps.add("stop", 1, () -> onRunningNode(Node::stop));
    steps.add("pause", 2, () -> onRunningNode(node -> node.scheduler.pause()));
    steps.add("cut a link", 3, () -> cluster.network.cut(anyNode().id, anyNode().id));
    steps.add("cut off from the quorum", 1, () -> cluster.quorum.cutOff(anyNode().id));
    steps.add("elect a controller", 1, () -> cluster.quorum.elect(random.nextInt(5)));
    steps.add("disturb messages", 2, () -> disturb(random.nextDouble() / 10));
    steps.add(
        "lose a disk",
        1,
        () ->
            loseData(
                node -> {
                  node.kill();
                  node.wipe();
                }));
    if (syncs) {
      steps.add("cut power", 2, () -> onRunningNode(Node::cutPower));
      steps.add(
          "cut all power",
          1,
          () -> cluster.nodes.stream().filter(Node::isRunning).forEach(Node::cutPower));
      steps.add(
          "plan a crash",
          2,
          () ->
              anyNode()
                  .disk
                  .plan(random.nextBoolean() ? Fault.POWER_CUT : Fault.KILL, random.nextInt(30)));
    } else {
      steps.add("cut power", 6, () -> loseData(Node::cutPower));
    }
  }

  void run() throws Exception {
    for (int step = 0; step < STEPS; step++) {
      steps.runOne();
      observe();
    }
    heal();
    cluster.nodes.forEach(node -> node.disk.mend());
    for (String topic : TOPICS) {
      cluster.runUntil(topic + " takes a write", () -> settles(topic));
    }
    cluster.runUntil(
        "all replicas are level", () -> startAll() && TOPICS.stream().allMatch(this::isLevel));
    observe();
    for (String topic : TOPICS) {
      for (int nodeId : cluster.partition(topic).replicas()) {
        histories.get(topic).requireWhole(cluster.replica(nodeId, topic));
      }
    }
  }

  /** Starts whichever brokers are down, since a stop may still be under way; true if none was. */
  private boolean startAll() {
    List<Node> down = cluster.nodes.stream().filter(node -> !node.isRunning()).toList();
    down.forEach(Node::start);
    return down.isEmpty();
  }

  private boolean settles(String topic) {
    if (!startAll() || !cluster.isWhole()) {
      return false;
    }
    CompletableFuture<Boolean> written =
        write(cluster.node(cluster.partition(topic).leader()), topic, -1);
    cluster.clock.advance(100);
    return written.getNow(false);
  }

  private boolean isLevel(String topic) {
    Set<Long> offsets = new HashSet<>();
    for (int nodeId : cluster.partition(topic).replicas()) {
      Partition replica = cluster.replica(nodeId, topic);
      if (replica == null) {
        return false;
      }
      offsets.addAll(List.of(replica.log().end().offset(), replica.log().highWatermark().offset()));
    }
    return offsets.size() == 1 && cluster.isWhole();
  }

  private void observe() throws IOException {
    assertThat(cluster.fatal).as("broken invariants").isEmpty();
    for (Node node : cluster.nodes) {
      if (node.isRunning() && node.disk.isDown()) {
        node.kill();
      }
      for (String topic : TOPICS) {
        Partition replica = cluster.replica(node.id, topic);
        if (replica != null) {
          assertThat(replica.log().isOnline())
              .as("%s is online on node %d", topic, node.id)
              .isTrue();
          histories.get(topic).observe(node, replica);
        }
      }
    }
  }

  /** Any that believes it leads, whether or not it still does. */
  private Optional<Node> aLeaderOf(String topic) {
    List<Node> leaders =
        cluster.nodes.stream()
            .filter(node -> node.partitions != null && node.partitions.get(topic, 0) != null)
            .toList();
    return leaders.isEmpty() ? Optional.empty() : Optional.of(Choices.oneOf(random, leaders));
  }

  private void write(String topic) {
    aLeaderOf(topic)
        .ifPresent(
            node -> {
              var unused = write(node, topic, random.nextInt(5) == 0 ? 1 : -1);
            });
  }

  private CompletableFuture<Boolean> write(Node node, String topic, int acks) {
    List<History.Entry> entries = new ArrayList<>();
    for (int count = 1 + random.nextInt(3); count > 0; count--) {
      // The keys in use drift, so that no later write covers up a deletion that was lost.
      entries.add(
          new History.Entry(
              "key-" + (nextValue / 12 + random.nextInt(4)),
              random.nextInt(3) == 0 ? null : "value-" + nextValue++));
    }
    SimpleRecord[] records =
        entries.stream()
            .map(entry -> Batches.record(cluster.clock.wallMs(), entry.key(), entry.value()))
            .toArray(SimpleRecord[]::new);
    return Requests.produce(node, topic, acks, Batches.of(Codec.NONE, records))
        .thenApply(
            answer -> {
              for (int i = 0; acks == -1 && answer.errorCode() == 0 && i < entries.size(); i++) {
                histories.get(topic).committed(answer.baseOffset() + i, entries.get(i));
              }
              return answer.errorCode() == 0;
            })
        .exceptionally(refused -> false);
  }

  private void askForEnd() {
    String topic = Choices.oneOf(random, TOPICS);
    aLeaderOf(topic)
        .ifPresent(
            node -> {
              var unused =
                  Requests.endOffset(node, topic)
                      .thenAccept(
                          answer -> {
                            if (answer.errorCode() == 0) {
                              histories.get(topic).shownEnd(answer.leaderEpoch(), answer.offset());
                            }
                          });
            });
  }

  private void deleteRecords() {
    aLeaderOf("trimmed")
        .ifPresent(
            node -> {
              long endOffset = node.partitions.get("trimmed", 0).log().highWatermark().offset();
              var unused =
                  Requests.deleteBefore(
                      node, "trimmed", Math.max(0, endOffset - random.nextInt(4)));
            });
  }

  private void keepUp() {
    Node node = anyNode();
    String topic = Choices.oneOf(random, TOPICS);
    Partition replica = cluster.replica(node.id, topic);
    try {
      if (replica != null) {
        replica.log().roll();
        for (int pass = random.nextInt(3); pass >= 0; pass--) {
          node.keepUp(replica);
        }
      }
    } catch (IOException e) {
      assertThat(node.disk.isDown()).as("%s", e).isTrue();
    }
  }

  private void reassign() {
    List<Integer> replicas = new ArrayList<>(List.of(1, 2, 3, 4));
    Collections.shuffle(replicas, random);
    var partition = new PartitionName(Choices.oneOf(random, TOPICS), 0);
    var move =
        new Reassignments.Move(partition, random.nextInt(5) == 0 ? null : replicas.subList(0, 3));
    var unused =
        cluster.controller.decide(decision -> Reassignments.start(decision, List.of(move), true));
  }

  private void loseData(Consumer<Node> loss) {
    if (cluster.isWhole()) {
      onRunningNode(loss);
    }
  }

  private void onRunningNode(Consumer<Node> fault) {
    Node node = anyNode();
    if (node.isRunning()) {
      Choices.note("  on node " + node.id + " at " + cluster.clock.monotonicMs() + " ms");
      fault.accept(node);
    }
  }

  private void disturb(double faultRate) {
    cluster.network.faultRate = faultRate;
    cluster.quorum.setFaultRate(faultRate);
  }

  private void heal() {
    disturb(0);
    cluster.network.heal();
    cluster.quorum.elect(0);
    for (Node node : cluster.nodes) {
      cluster.quorum.reconnect(node.id);
      node.scheduler.resume();
    }
  }

  private Node anyNode() {
    return Choices.oneOf(random, cluster.nodes);
  }

  int committedCount() {
    return histories.values().stream().mapToInt(History::committedCount).sum();
  }

  @Override
  public void close() {
    cluster.close();
  }
}
