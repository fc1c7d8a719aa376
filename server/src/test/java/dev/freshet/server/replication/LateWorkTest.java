package dev.freshet.server.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.partition.Partition;
import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.disk.Operation;
import dev.freshet.storage.log.Log;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Writes and fetches that outlast their leader epoch. "t" has one record, and broker 1 leads. */
class LateWorkTest {
  private final Cluster cluster =
      new Cluster(
          1,
          3,
          Map.of(
              "leader.imbalance.check.interval.seconds", "1",
              "replica.lag.time.max.ms", "100000",
              "replica.socket.timeout.ms", "20000"),
          sync -> false);

  @BeforeEach
  void create() {
    cluster.create("t", List.of(1, 2, 3), Map.of());
    write();
    cluster.clock.advance(100);
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void aNewLeaderCommitsACopyThatWasUnderWayWhenItWasElected() throws Exception {
    Partition follower = cluster.replica(2, "t");
    Node second = cluster.node(2);
    second.disk.observe(
        operation -> {
          if (operation.is(Operation.Kind.WRITE, ".log")) {
            second.disk.observe(later -> {});
            cluster.node(1).kill();
            awaitLeader(2);
          }
        });

    follower.copy(secondBatch(), 1);
    cluster.clock.advance(2000);

    assertThat(cluster.replica(2, "t").log().highWatermark().offset()).isEqualTo(2);
  }

  @Test
  void aFollowerSyncsWhatAnEarlierFetchLeftInItsLogBeforeItAcknowledgesThat() throws Exception {
    Log leader = cluster.replica(1, "t").log();
    Log follower = cluster.replica(2, "t").log();
    cluster.network.cut(1, 2);
    var unused = Requests.produce(cluster.node(1), "t", -1, "key", "value");
    cluster.clock.advance(100);

    follower.copy(secondBatch(), 1, 0, cluster.clock.wallMs());
    cluster.network.heal();
    cluster.runUntil("it is committed", () -> leader.highWatermark().offset() == 2);

    assertThat(follower.syncedEnd().offset()).isEqualTo(2);
  }

  @Test
  void followersDoNotWaitForAFetchThatWasLostWithTheLeadersPower() {
    cluster.node(1).cutPower();
    awaitLeader(2);
    cluster.node(1).start();
    awaitLeader(1);

    write();
  }

  private void write() {
    var answer = cluster.finish(Requests.produce(cluster.node(1), "t", -1, "key", "value"));
    assertThat(answer.errorCode()).isZero();
  }

  private ByteBuffer secondBatch() {
    RecordBatch batch = Batches.of(cluster.clock.wallMs(), "key", "value");
    batch.place(1, 0);
    return batch.bytes();
  }

  private void awaitLeader(int nodeId) {
    cluster.runUntil(
        nodeId + " leads",
        () -> {
          Partition replica = cluster.replica(nodeId, "t");
          return replica != null && replica.role() == Partition.Role.LEADER;
        });
  }
}
