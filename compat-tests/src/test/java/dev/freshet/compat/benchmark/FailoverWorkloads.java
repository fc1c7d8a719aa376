package dev.freshet.compat.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.ClusterProcess;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;

/**
 * How soon a cluster replaces a leader that is gone, and whether it keeps one that is only busy.
 */
final class FailoverWorkloads {
  private static final int MANY_PARTITIONS = 1_000;
  private static final int SPINNERS_PER_CORE = 4;

  /** So many measuring times long, which by default exceeds either broker's session timeout. */
  private static final int SATURATION_LENGTH = 5;

  private static final Duration MOMENT = Duration.ofMillis(500);

  private FailoverWorkloads() {}

  static void kill(Trials trials) throws Exception {
    for (boolean controller : List.of(false, true)) {
      inRounds(trials, broker -> killOnlyLeader(trials.nodes().cluster(broker), controller));
    }
    int partitions = (int) Math.max(Cluster.SIZE, trials.options().scaled(MANY_PARTITIONS));
    String name =
        String.format(
            Locale.US,
            "Longest stall after `kill -9` of the controller, %,d partitions",
            partitions);
    Map<BrokerKind, LoadTopic> topics = new EnumMap<>(BrokerKind.class);
    inRounds(
        trials,
        broker -> {
          Cluster cluster = trials.nodes().cluster(broker);
          LoadTopic topic =
              topics.computeIfAbsent(
                  broker, absent -> cluster.createTopic(partitions, Cluster::after, Map.of()));
          restoreLeaders(cluster, topic);
          return stall(name, cluster, topic, cluster.processes().leadingController());
        });
  }

  private static List<Figure> killOnlyLeader(Cluster cluster, boolean controller) throws Exception {
    int leading = cluster.processes().start().leadingController();
    int victim = controller ? leading : Cluster.after(leading);
    String name =
        "Longest stall after `kill -9` of " + (controller ? "the controller" : "a broker");
    LoadTopic topic = cluster.createTopic(1, index -> victim, Map.of());
    return stall(name + ", 1 partition", cluster, topic, victim);
  }

  /** Leaves the victim down, which saves the last round a restart. */
  private static List<Figure> stall(String name, Cluster cluster, LoadTopic topic, int victim)
      throws Exception {
    try (var producer = new SteadyProducer(cluster, topic)) {
      producer.runFor(MOMENT);
      cluster.processes().node(victim).kill();
      producer.runFor(MOMENT);
      producer.runFor(MOMENT);
      return List.of(new Figure(name + " (ms)", producer.finish()));
    }
  }

  private static void restoreLeaders(Cluster cluster, LoadTopic topic) {
    ClusterProcess processes = cluster.processes().start();
    processes.awaitInSync();
    try (var admin = processes.admin()) {
      processes.await(
          () -> {
            admin.electLeaders(ElectionType.PREFERRED, null).partitions().get();
            assertThat(cluster.describe(topic, 1))
                .allMatch(partition -> partition.leaderId() == partition.replicaNodes().get(0));
          });
    }
  }

  static void freeze(Trials trials) throws Exception {
    inRounds(trials, broker -> freeze(trials.nodes().cluster(broker)));
  }

  private static List<Figure> freeze(Cluster cluster) throws Exception {
    ClusterProcess processes = cluster.processes();
    int victim = processes.leadingController();
    LoadTopic topic = cluster.createTopic(1, index -> victim, Map.of());
    var elapsed = new Stopwatch();
    processes.node(victim).pause();
    processes.await(
        () ->
            assertThat(cluster.describe(topic, Cluster.after(victim)).get(0).leaderId())
                .isNotIn(victim, -1));
    double millis = elapsed.millis();
    processes.node(victim).resume();
    processes.awaitBrokers().awaitInSync();
    return List.of(new Figure("A frozen controller's partition has a new leader (ms)", millis));
  }

  static void saturate(Trials trials) throws Exception {
    Duration time = trials.options().measuringTime().multipliedBy(SATURATION_LENGTH);
    trials.inRounds(broker -> 1, broker -> saturate(trials.nodes().cluster(broker), time));
  }

  private static List<Figure> saturate(Cluster cluster, Duration time) throws Exception {
    LoadTopic topic = cluster.createTopic(Cluster.SIZE, Cluster::after, Map.of());
    int epochsBefore = sumOfEpochs(cluster, topic);
    var over = new AtomicBoolean();
    double longestMs;
    try (var producer = new SteadyProducer(cluster, topic)) {
      for (int i = 0; i < SPINNERS_PER_CORE * Runtime.getRuntime().availableProcessors(); i++) {
        new Thread(() -> spinUntil(over)).start();
      }
      producer.runFor(time);
      longestMs = producer.finish();
    } finally {
      over.set(true);
    }
    String name = "All cores saturated for " + Report.format(time.toMillis() / 1e3) + " s: ";
    return List.of(
        new Figure(name + "changes of leader", sumOfEpochs(cluster, topic) - epochsBefore),
        new Figure(name + "longest stall (ms)", longestMs));
  }

  private static void spinUntil(AtomicBoolean over) {
    while (!over.get()) {
      // Using the processor is the point.
    }
  }

  private static int sumOfEpochs(Cluster cluster, LoadTopic topic) {
    return cluster.describe(topic, 1).stream()
        .mapToInt(MetadataResponsePartition::leaderEpoch)
        .sum();
  }

  /** Each of Kafka's rounds waits out a session timeout, so it takes part in every third. */
  private static void inRounds(Trials trials, Trials.Trial trial) throws Exception {
    int rounds = trials.options().rounds;
    trials.inRounds(broker -> broker == BrokerKind.KAFKA ? (rounds + 2) / 3 : rounds, trial);
  }
}
