package dev.freshet.server.metadata.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.ConfigException;
import dev.freshet.server.metadata.ConfigResource;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Decision;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.metadata.IsrChange;
import dev.freshet.server.metadata.LogPositions.Position;
import dev.freshet.server.metadata.MemoryQuorum;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.metadata.MetadataLog;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.PartitionImage;
import dev.freshet.server.metadata.TopicImage;
import dev.freshet.server.runtime.Futures;
import dev.freshet.server.runtime.Ids;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.runtime.ManualExecutor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/**
 * Controllers and broker lifecycles without any logs of records, on one thread. Node 0 is only a
 * controller and leads at first; brokers count from 1.
 */
final class TestCluster {
  static final int SESSION_MS = 2500;

  final ManualClock clock = new ManualClock();
  final Random random;
  final MemoryQuorum quorum;
  final List<Throwable> fatal = new ArrayList<>();
  private final Map<String, String> settings;
  private final Map<Integer, Machine> machines = new TreeMap<>();

  /** What outlasts the lives of a node. */
  final class Machine {
    final int id;
    final Map<String, String> ownSettings = new HashMap<>();
    Uuid directory = Ids.random(random);
    Position logEnd = new Position(0, 0, true);
    int port = 9092;
    long cleanEpoch = BrokerLifecycle.NO_EPOCH;
    boolean listening;
    ClusterMember member;

    Machine(int id) {
      this.id = id;
    }

    Controller controller() {
      return member.controller();
    }

    /** Starts the process, and has it register. */
    CompletableFuture<Void> launch() {
      return launchOn(quorum.join(id));
    }

    CompletableFuture<Void> launchOn(MetadataLog log) {
      listening = true;
      Probe probe = broker -> completedFuture(!machine(broker.nodeId()).listening);
      member =
          ClusterMember.start(
              log, config(), "cluster", new ManualExecutor(), clock, probe, random, fatal::add);
      var endpoints = Map.of("PLAINTEXT", new Endpoint("host-" + id, port));
      ClusterMember life = member;
      return life.catchUp()
          .thenCompose(
              image ->
                  id == 0
                      ? CompletableFuture.allOf()
                      : life.register(
                          endpoints, "PLAINTEXT", Map.of(directory, "/data"), cleanEpoch));
    }

    CompletableFuture<Void> serve() {
      return member.serve((topicId, partition) -> logEnd);
    }

    void start() {
      finish(launch().thenCompose(registered -> serve()));
    }

    /** The process is gone at once, and nobody has noticed yet. */
    void kill() {
      listening = false;
      try {
        member.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    void killAndAwaitFence() {
      kill();
      runUntil(() -> !image().broker(id).isLive());
    }

    void stop() {
      finish(member.stop());
      cleanEpoch = member.epoch();
      kill();
    }

    void wipe() {
      directory = Ids.random(random);
      logEnd = new Position(-1, 0, true);
    }

    private BrokerConfig config() {
      var all = new HashMap<>(settings);
      all.putAll(ownSettings);
      all.put("node.id", Integer.toString(id));
      all.put("log.dirs", "/data");
      all.put("process.roles", id == 0 ? "controller" : "broker");
      all.put("controller.listener.names", "CONTROLLER");
      all.put(
          "listeners", id == 0 ? "CONTROLLER://host-0:9093" : "PLAINTEXT://host-" + id + ":9092");
      all.put("controller.quorum.voters", "0@host-0:9093");
      try {
        return BrokerConfig.parse(all);
      } catch (ConfigException e) {
        throw new AssertionError(e);
      }
    }
  }

  TestCluster(long seed, Map<String, String> settings) {
    this.settings = settings;
    random = new Random(seed);
    quorum = new MemoryQuorum(clock, random);
    quorum.elect(0);
    finish(machine(0).launch());
  }

  /** A cluster in which leadership stays where it is put. */
  static TestCluster of(int brokers) {
    return new TestCluster(1, Map.of("auto.leader.rebalance.enable", "false")).start(brokers);
  }

  TestCluster start(int brokers) {
    for (int id = 1; id <= brokers; id++) {
      machine(id).start();
    }
    return this;
  }

  Machine machine(int id) {
    return machines.computeIfAbsent(id, Machine::new);
  }

  /** A machine that the cluster does not know by that id. */
  Machine impostor(int id) {
    return new Machine(id);
  }

  Controller controller() {
    return machine(0).controller();
  }

  MetadataImage image() {
    return controller().image();
  }

  /** Lets time pass until a condition holds, and gives how long that took. */
  long runUntil(BooleanSupplier condition) {
    long startMs = clock.monotonicMs();
    while (!condition.getAsBoolean()) {
      assertThat(clock.monotonicMs() - startMs).as("the time waited").isLessThan(60_000);
      clock.advance(1);
    }
    return clock.monotonicMs() - startMs;
  }

  <T> T finish(CompletableFuture<T> future) {
    runUntil(future::isDone);
    clock.advance(2); // For the other nodes to learn of it.
    return future.join();
  }

  <T> T decide(Function<Decision, T> operation) {
    return finish(controller().decide(operation));
  }

  TopicImage create(String name, int partitions, int replicas) {
    return create(new NewTopic(name, partitions, replicas, List.of(), Map.of()));
  }

  TopicImage create(NewTopic topic) {
    return finish(controller().createTopics(List.of(topic), false)).get(0).value();
  }

  /** Creates the topic "t", whose one partition the methods below are about. */
  void createOn(List<Integer> replicas, Map<String, String> configs) {
    create(new NewTopic("t", -1, -1, List.of(replicas), configs));
  }

  PartitionImage partition() {
    return image().topic("t").partitions().get(0);
  }

  void configure(ConfigResource resource, Map<String, String> configs) {
    finish(controller().alterConfigs(resource, current -> configs, false)).value();
  }

  IsrChange changeTo(TopicImage topic, int index, List<Integer> members) {
    Map<Integer, Long> isr = new HashMap<>();
    members.forEach(id -> isr.put(id, machine(id).member.epoch()));
    PartitionImage partition = topic.partitions().get(index);
    return new IsrChange(
        topic.id(), index, partition.leaderEpoch(), partition.partitionEpoch(), isr);
  }

  IsrChange changeTo(Integer... members) {
    return changeTo(image().topic("t"), 0, List.of(members));
  }

  Errors send(int from, IsrChange change) {
    return finish(machine(from).controller().alterIsr(List.of(change))).get(0);
  }

  /** Has the leader change the in-sync set. */
  void setIsr(Integer... members) {
    assertThat(send(partition().leader(), changeTo(members))).isEqualTo(Errors.NONE);
  }

  /** Has every leader take in all replicas that run. */
  void syncAll() {
    Map<Integer, List<IsrChange>> byLeader = new TreeMap<>();
    MetadataImage image = image();
    for (TopicImage topic : image.topics()) {
      for (int index = 0; index < topic.partitions().size(); index++) {
        PartitionImage partition = topic.partitions().get(index);
        List<Integer> up = partition.replicas().stream().filter(image::isActive).toList();
        if (partition.hasLeader() && !partition.isr().containsAll(up)) {
          byLeader
              .computeIfAbsent(partition.leader(), id -> new ArrayList<>())
              .add(changeTo(topic, index, up));
        }
      }
    }
    List<CompletableFuture<List<Errors>>> answers = new ArrayList<>();
    byLeader.forEach((id, changes) -> answers.add(machine(id).controller().alterIsr(changes)));
    finish(Futures.allOf(answers)).forEach(errors -> assertThat(errors).containsOnly(Errors.NONE));
  }
}
