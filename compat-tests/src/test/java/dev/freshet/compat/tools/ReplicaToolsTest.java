package dev.freshet.compat.tools;

import static dev.freshet.compat.tools.Tool.CLUSTER;
import static dev.freshet.compat.tools.Tool.CONFIGS;
import static dev.freshet.compat.tools.Tool.LEADER_ELECTION;
import static dev.freshet.compat.tools.Tool.REASSIGN_PARTITIONS;
import static dev.freshet.compat.tools.Tool.REPLICA_VERIFICATION;
import static dev.freshet.compat.tools.Tool.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.Finished;
import dev.freshet.compat.harness.Names;
import dev.freshet.compat.harness.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The tools that move replicas and leaders, against three nodes. */
@Tag("heavy")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ReplicaToolsTest {
  @RegisterExtension @AutoClose
  final ClusterProcess cluster =
      ClusterProcess.create(3).set("auto.leader.rebalance.enable", false);

  @TempDir Path folder;

  @BeforeAll
  void start() {
    cluster.start();
  }

  @Test
  void aBrokerIsAddedFilledDrainedAndUnregistered() throws IOException {
    Topic topic = cluster.createTopic(4, 2, Map.of());
    produce(topic, 4, 400, 100);
    BrokerProcess added = cluster.add(ClusterProcess.Role.BROKER);
    cluster.start();

    carryOut(generate(topic, "1,2,3,4"));
    assertThat(replicasOf(topic, 4)).contains(4);
    cluster.await(() -> assertThat(foldersOf(topic, added)).isNotEmpty());

    carryOut(generate(topic, "1,2,3"));
    assertThat(replicasOf(topic, 4)).doesNotContain(4);
    cluster.await(() -> assertThat(foldersOf(topic, added)).isEmpty());
    assertThat(consume(topic, 4, 400)).hasSize(400).doesNotHaveDuplicates();

    added.stop();
    assertThat(cluster("list-endpoints", "--include-fenced-brokers").rows())
        .contains("4 127.0.0.1 " + added.port() + " null fenced broker");
    assertThat(cluster("unregister", "--id", "4").lines())
        .containsExactly("Broker 4 is no longer registered.");
    cluster.await(
        () -> assertThat(cluster("list-endpoints", "--include-fenced-brokers").rows()).hasSize(4));
    assertThat(cluster("unregister", "--id", "4").failure()).contains("registered");
  }

  @Test
  void theReplicationFactorIsRaisedAndTheCopiesAreVerified() throws IOException {
    Topic topic = createOn(List.of(2));
    produce(topic, 1, 500, 100);

    carryOut(
        plan(
            topic,
            "[2,3,1]",
            ",\"log_dirs\":[\"any\",\"" + cluster.node(3).dataDir() + "\",\"any\"]"));

    assertThat(cluster.describe(topic.name(), 0).isrNodes()).containsExactlyInAnyOrder(1, 2, 3);
    Path report = folder.resolve("report");
    Process verifying =
        REPLICA_VERIFICATION.launch(
            report,
            "--broker-list",
            cluster.bootstrap(),
            "--topics-include",
            topic.name(),
            "--time",
            "-2",
            "--report-interval-ms",
            "200");
    try {
      cluster.await(
          () ->
              assertThat(Files.readString(report))
                  .contains("max lag is 0 for partition " + topic.name() + "-0 at offset 500"));
    } finally {
      verifying.destroyForcibly().onExit().join();
    }
    assertThat(Files.readString(report)).doesNotContain("doesn't match");
  }

  @Test
  void aThrottledMoveIsListedAndCanBeCancelled() throws IOException {
    Topic topic = createOn(List.of(1));
    produce(topic, 1, 3000, 10_000);
    Path plan = plan(topic, "[2]", "");

    assertThat(reassign("--execute --throttle 1000 --reassignment-json-file " + plan).lines())
        .contains("The inter-broker throttle limit was set to 1000 B/s");

    assertThat(CONFIGS.run(cluster.node(1), "--describe --broker 2").out())
        .contains("follower.replication.throttled.rate=1000");
    assertThat(reassign("--list").lines())
        .contains(topic.name() + "-0: replicas: 2,1. adding: 2. removing: 1.");
    assertThat(reassign("--verify --reassignment-json-file " + plan).out())
        .contains("still in progress");
    assertThat(reassign("--cancel --reassignment-json-file " + plan).out())
        .contains("Successfully cancelled");
    cluster.await(() -> assertThat(replicasOf(topic, 1)).containsExactly(1));
    cluster.await(() -> assertThat(foldersOf(topic, cluster.node(2))).isEmpty());
    assertThat(CONFIGS.run(cluster.node(1), "--describe --broker 2").out())
        .doesNotContain("throttled.rate=1000");
    assertThat(consume(topic, 1, 3000)).hasSize(3000);
  }

  @Test
  void leadersAreElectedUncleanlyAndAsPreferred() {
    Topic topic = createOn(List.of(2, 3));
    String which = " --topic " + topic.name() + " --partition 0";
    BrokerProcess first = cluster.node(1);
    cluster.node(2).stop();
    cluster.start();
    cluster.awaitInSync();
    assertThat(cluster.leaderOf(topic, 0)).isEqualTo(3);

    assertThat(LEADER_ELECTION.run(first, "--election-type preferred --all-topic-partitions").out())
        .contains("Successfully completed leader election (PREFERRED)", topic.name() + "-0");
    cluster.await(() -> assertThat(cluster.leaderOf(topic, 0)).isEqualTo(2));
    assertThat(LEADER_ELECTION.run(first, "--election-type preferred" + which).out())
        .contains("Valid replica already elected");

    cluster.node(3).stop();
    cluster.node(2).stop();
    cluster.start(List.of(cluster.node(3)));
    cluster.await(
        () ->
            assertThat(TOPICS.run(first, "--describe --topic " + topic.name()).rows().get(1))
                .contains("Leader: none", "Elr: 2"));
    assertThat(LEADER_ELECTION.run(first, "--election-type unclean" + which).out())
        .contains("Successfully completed leader election (UNCLEAN)");
    assertThat(cluster.leaderOf(topic, 0)).isEqualTo(3);
    cluster.start(List.of(cluster.node(2)));
    cluster.awaitInSync();
  }

  private Topic createOn(List<Integer> replicas) {
    return cluster.createTopic(new NewTopic(Names.unique("moved"), Map.of(0, replicas)));
  }

  private Finished reassign(String arguments) {
    return REASSIGN_PARTITIONS.run(cluster.node(1), arguments);
  }

  private Finished cluster(String... arguments) {
    var all =
        Stream.concat(
            Stream.of(arguments), Stream.of("--bootstrap-server", cluster.node(1).bootstrap()));
    return CLUSTER.run(all.toArray(String[]::new));
  }

  private Path plan(Topic topic, String replicas, String more) throws IOException {
    String json =
        "{\"version\":1,\"partitions\":[{\"topic\":\"%s\",\"partition\":0,\"replicas\":%s%s}]}"
            .formatted(topic.name(), replicas, more);
    return Files.writeString(folder.resolve("plan.json"), json);
  }

  private Path generate(Topic topic, String brokers) throws IOException {
    Path topics =
        Files.writeString(
            folder.resolve("topics.json"),
            "{\"version\":1,\"topics\":[{\"topic\":\"" + topic.name() + "\"}]}");
    List<String> lines =
        reassign("--generate --broker-list " + brokers + " --topics-to-move-json-file " + topics)
            .lines();
    return Files.writeString(folder.resolve("plan.json"), lines.get(lines.size() - 1));
  }

  private void carryOut(Path plan) {
    assertThat(reassign("--execute --reassignment-json-file " + plan).out())
        .contains("Successfully started");
    cluster.await(
        () ->
            assertThat(reassign("--verify --reassignment-json-file " + plan).out())
                .contains("is completed", "Clearing broker-level throttles"));
  }

  private List<Integer> replicasOf(Topic topic, int partitions) {
    return IntStream.range(0, partitions)
        .boxed()
        .flatMap(index -> cluster.describe(topic.name(), index).replicaNodes().stream())
        .toList();
  }

  private static List<Path> foldersOf(Topic topic, BrokerProcess broker) throws IOException {
    try (var folders = Files.list(broker.dataDir())) {
      return folders
          .filter(path -> path.getFileName().toString().matches(topic.name() + "-\\d+"))
          .toList();
    }
  }

  private void produce(Topic topic, int partitions, int count, int sizeBytes) {
    try (var producer = cluster.producer(Map.of())) {
      for (int i = 0; i < count; i++) {
        var unused =
            producer.send(
                new ProducerRecord<>(
                    topic.name(), i % partitions, "key-" + i, "x".repeat(sizeBytes)));
      }
    }
  }

  private List<String> consume(Topic topic, int partitions, int count) {
    List<String> keys = new ArrayList<>();
    try (var consumer = cluster.consumer(Map.of())) {
      consumer.assign(IntStream.range(0, partitions).mapToObj(topic::partition).toList());
      consumer.seekToBeginning(List.of());
      cluster.await(
          () -> {
            consumer.poll(Duration.ofMillis(100)).forEach(record -> keys.add(record.key()));
            assertThat(keys.size()).isGreaterThanOrEqualTo(count);
          });
    }
    return keys;
  }
}
