package dev.freshet.server.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.partition.Partition;
import dev.freshet.storage.check.LogCheck;
import dev.freshet.storage.disk.DiskFile;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.log.Log;
import dev.freshet.storage.simulation.Findings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Broker 1 leads "t", and loses records while it is down. */
class DamagedReplicaTest {
  private static final Path SEGMENT = Path.of("/t-0/00000000000000000000.log");

  private final Cluster cluster =
      new Cluster(1, 3, Map.of("auto.leader.rebalance.enable", "false"), sync -> false);
  private final Node first = cluster.node(1);
  private Log stopped;

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void aLogThatEndsBelowItsHighWatermarkDoesNotLead() throws Exception {
    writeThree(List.of(1, 2, 3));
    first.partitions.storeMarks();
    killAll();
    cutLastByte();

    startFirstTwiceThenTheOthers();

    assertAllHold("a", "b", "c");
  }

  @Test
  void aDamagedLogIsCopiedAnewWithoutARepair() throws Exception {
    writeThree(List.of(1, 2, 3));
    first.keepUp(cluster.replica(1, "t"));
    first.kill();
    first.disk.restart();
    cutLastByte();

    first.start();

    assertAllHold("a", "b", "c");
  }

  @Test
  void theLastTrustedLogIsKeptForARepairIfItCannotBeOpened() throws Exception {
    writeThree(List.of(1, 2, 3));
    first.keepUp(cluster.replica(1, "t"));
    killAll();
    cutLastByte();

    startFirstTwiceThenTheOthers();
    cluster.clock.advance(10_000);

    assertThat(cluster.partition("t").hasLeader()).isFalse();
    assertThat(first.disk.exists(SEGMENT)).isTrue();
  }

  @Test
  void aRepairedLogGivesWayToAWholeOneAndIsCopiedAnew() throws Exception {
    writeThree(List.of(1, 2, 3));
    first.keepUp(cluster.replica(1, "t"));
    killAll();
    damageSecondAndRepair();

    startFirstTwiceThenTheOthers();

    assertAllHold("a", "b", "c");
    assertThat(first.disk.list(SEGMENT.getParent())).doesNotContain("repaired");
  }

  @Test
  void aRepairedLogLeadsIfThereIsNoOtherAndIsThenTrustedAgain() throws Exception {
    writeThree(List.of(1));
    first.keepUp(cluster.replica(1, "t"));
    killAll();
    damageSecondAndRepair();

    cluster.nodes.forEach(Node::start);

    assertAllHold("a", "c");
    assertThat(first.disk.list(SEGMENT.getParent())).doesNotContain("repaired");
  }

  private void writeThree(List<Integer> replicas) {
    cluster.create("t", replicas, Map.of());
    for (String value : List.of("a", "b", "c")) {
      assertThat(cluster.finish(Requests.produce(first, "t", -1, "key", value)).errorCode())
          .isZero();
    }
  }

  private void killAll() {
    cluster.node(2).kill();
    cluster.node(3).kill();
    cluster.runUntil("1 is alone", () -> cluster.partition("t").isr().equals(List.of(1)));
    stopped = cluster.replica(1, "t").log();
    first.kill();
    first.disk.restart();
  }

  private void cutLastByte() throws IOException {
    try (DiskFile file = first.disk.open(SEGMENT)) {
      file.truncate(file.size() - 1);
      file.sync();
    }
  }

  private void damageSecondAndRepair() throws IOException {
    try (DiskFile file = first.disk.open(SEGMENT)) {
      file.write(ByteBuffer.wrap(new byte[] {0x55}), file.size() / 3 * 2 - 1);
      file.sync();
    }
    var findings = new Findings();
    new LogCheck(new OpenFiles(first.disk, 8), cluster.decompressors, true, true, findings)
        .check(Path.of("/"), stopped.id(), stopped.marks());
    assertThat(findings.damage).hasSize(1);
  }

  /** By its second start it has stored marks that show no loss. */
  private void startFirstTwiceThenTheOthers() throws IOException {
    first.start();
    cluster.clock.advance(5000);
    first.partitions.storeMarks();
    first.kill();
    first.start();
    cluster.clock.advance(5000);
    assertThat(cluster.partition("t").hasLeader()).isFalse();
    cluster.node(2).start();
    cluster.node(3).start();
  }

  private void assertAllHold(String... values) throws IOException {
    cluster.runUntil("all are in sync", cluster::isWhole);
    cluster.clock.advance(1000);
    for (int nodeId : cluster.partition("t").replicas()) {
      Partition replica = cluster.replica(nodeId, "t");
      assertThat(History.read(replica, Long.MAX_VALUE).values())
          .map(History.Entry::value)
          .containsExactly(values);
    }
  }
}
