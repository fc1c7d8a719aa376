package dev.freshet.compat.faults;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.compat.faults.Checker.Violation;
import dev.freshet.compat.faults.Faults.Fault;
import dev.freshet.compat.faults.History.Entry;
import dev.freshet.compat.faults.History.Write;
import dev.freshet.compat.harness.BrokerKind;
import dev.freshet.compat.harness.BrokerProcess;
import dev.freshet.compat.harness.ClusterProcess;
import dev.freshet.compat.harness.ClusterProcess.Role;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;

/** One run, as a program inside its own {@link Network}. It exits with 0 if nothing was wrong. */
public final class FaultRun {
  private static final int NODES = 3;
  private static final int VIOLATIONS_SHOWN = 30;
  private static final String PLAIN = "plain";
  private static final String LEDGER = "ledger";
  private static final String COPY = "copy";
  private static final List<TopicPartition> PARTITIONS =
      Stream.of(PLAIN, LEDGER, COPY).flatMap(topic -> Client.partitionsOf(topic).stream()).toList();

  private final History history = new History();
  private final ClusterProcess cluster;
  private final long seed;

  private FaultRun(ClusterProcess cluster, long seed) {
    this.cluster = cluster;
    this.seed = seed;
  }

  /** Takes the seed, the number of faults, and a folder for the nodes' logs. */
  public static void main(String[] args) throws Exception {
    var network = new Network(NODES);
    var cluster =
        ClusterProcess.create(
                BrokerKind.selected(), Collections.nCopies(NODES, Role.COMBINED), Network::host)
            .set("min.insync.replicas", 2)
            .set("offsets.topic.num.partitions", 6)
            .set("transaction.state.log.num.partitions", 6)
            // These two let a run of minutes see what would take hours.
            .set("replica.lag.time.max.ms", 2000)
            .set("leader.imbalance.check.interval.seconds", 1);
    for (BrokerProcess node : cluster.nodes()) {
      // No node lives long enough to repay the optimising compiler.
      node.commandPrefix(Network.on(node.nodeId())).jvmOptions("-XX:TieredStopAtLevel=1");
    }
    try {
      new FaultRun(cluster, Long.parseLong(args[0])).run(network, Integer.parseInt(args[1]));
    } finally {
      for (BrokerProcess node : cluster.nodes()) {
        Files.writeString(Path.of(args[2], "node" + node.nodeId() + ".log"), node.log());
      }
      cluster.close();
    }
  }

  private void run(Network network, int count) throws Exception {
    cluster.start();
    for (String topic : List.of(PLAIN, LEDGER, COPY)) {
      cluster.createTopic(new NewTopic(topic, Client.PARTITIONS, (short) NODES));
    }
    var setting = new Client.Setting(cluster, history, seed);
    List<Client> writers =
        List.of(
            new PlainWriter("idempotent", PLAIN, setting),
            new TransactionalWriter("first", LEDGER, setting),
            new TransactionalWriter("second", LEDGER, setting));
    var copier = new Copier("copier", LEDGER, COPY, setting);
    var member = new GroupReader("member", PLAIN, setting);
    List<Client> clients = new ArrayList<>(writers);
    clients.addAll(List.of(copier, member, new TailReader("tail", PARTITIONS, setting)));
    for (BrokerProcess node : cluster.nodes()) {
      clients.add(new OffsetProbe(node, List.of(copier.name, member.name), setting));
    }
    clients.forEach(Client::start);
    awaitProgress(clients);

    inflict(count, new Faults(cluster, network, seed), clients);

    var aftermath = new Aftermath(cluster, history);
    stop(writers);
    aftermath.awaitAllConsumed(copier.name, LEDGER);
    stop(clients);
    aftermath.noteOffsets(copier.name, LEDGER);
    aftermath.noteOffsets(member.name, PLAIN);
    judge(count, aftermath.read(PARTITIONS));
    aftermath.awaitEqualReplicas(PARTITIONS);
  }

  private void inflict(int count, Faults faults, List<Client> clients) throws InterruptedException {
    var random = new Random(seed);
    for (int number = 1; number <= count; number++) {
      Fault fault = faults.draw();
      System.out.printf("%tT.%<tL fault %d: %s%n", System.currentTimeMillis(), number, fault);
      faults.inflict(fault);
      // Otherwise the next fault meets replicas that are catching up, and coordinators that load.
      if (random.nextInt(4) > 0 || number == count) {
        cluster.awaitInSync();
        awaitProgress(clients);
      }
    }
  }

  /** Twice, since the first success may be of a step that began before the fault. */
  private void awaitProgress(List<Client> clients) {
    Map<Client, Long> before = new HashMap<>();
    clients.forEach(client -> before.put(client, client.successes()));
    cluster.await(
        () ->
            assertThat(clients)
                .filteredOn(client -> client.successes() < before.get(client) + 2)
                .extracting(client -> client.name)
                .as("clients that get nothing done; errors so far: %s", history.errors)
                .isEmpty());
  }

  private void stop(List<Client> clients) {
    clients.forEach(Client::askToStop);
    cluster.await(
        () -> assertThat(clients).filteredOn(Client::isRunning).extracting("name").isEmpty());
  }

  private void judge(int count, List<Entry> contents) {
    List<Violation> violations = Checker.check(history, contents, LEDGER, COPY);
    System.out.printf(
        "Seed %d, %d faults: writes and transactions %s, %d records, %d reads, %d offsets seen.%n",
        seed,
        count,
        history.writes.stream().collect(groupingBy(Write::outcome, counting())),
        contents.size(),
        history.reads.size(),
        history.sightings.size());
    violations.stream().limit(VIOLATIONS_SHOWN).forEach(System.out::println);
    assertThat(violations.stream().collect(groupingBy(Violation::kind, counting())))
        .as("violations")
        .isEmpty();
    System.out.println("No violation.");
  }
}
