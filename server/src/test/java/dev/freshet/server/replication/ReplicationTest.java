package dev.freshet.server.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.metadata.ConfigResource;
import dev.freshet.server.partition.Partition;
import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.batch.Marker;
import dev.freshet.storage.batch.RecordBatch;
import dev.freshet.storage.codec.Codec;
import dev.freshet.storage.disk.Fault;
import dev.freshet.storage.log.Origin;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The topic "t" has one partition, on brokers 1, 2 and 3; at first 1 leads. */
class ReplicationTest {
  private final Cluster cluster =
      new Cluster(
          1,
          3,
          Map.of(
              "auto.leader.rebalance.enable", "false",
              "replica.lag.time.max.ms", "3000",
              "replica.fetch.max.bytes", "1000",
              "replica.selector.class", "org.apache.kafka.common.replica.RackAwareReplicaSelector"),
          sync -> false);

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void aDeposedLeaderDropsWhatOnlyItHadAndFailsWhatWasPending() throws Exception {
    create(Map.of());
    write("committed");
    isolate(1);
    var pending = Requests.produce(cluster.node(1), "t", -1, "key", "lost");
    cluster.runUntil("another leads", () -> leader() != 1);
    write("new");

    reconnect(1);

    assertThat(errorOf(cluster.finish(pending))).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
    cluster.runUntil("it is back in sync", cluster::isWhole);
    assertThat(valuesOn(1)).containsExactly("committed", "new");
  }

  @Test
  void aRestartedFollowerKeepsRecordsAboveTheHighWatermarkThatItKnew() throws Exception {
    create(Map.of("min.insync.replicas", "3"));
    write("acknowledged");
    cluster.nodes.forEach(Node::cutPower);

    cluster.node(2).start();
    cluster.runUntil("it leads", () -> leads(2));

    assertThat(cluster.replica(2, "t").log().highWatermark().offset()).isZero();
    assertThat(valuesOn(2)).containsExactly("acknowledged");
  }

  @Test
  void theEndOfAnEpochIsThatOfTheLargestKnownOneNotAboveIt() {
    create(Map.of());
    write("in epoch 0");
    cluster.node(1).kill();
    cluster.runUntil("2 leads", () -> leads(2));
    cluster.node(2).kill();
    cluster.runUntil("3 leads", () -> leads(3));
    write("in epoch 2");

    assertThat(
            IntStream.of(0, 1, 2, 3)
                .mapToObj(epoch -> cluster.finish(Requests.endOfEpoch(cluster.node(3), "t", epoch)))
                .map(end -> end.leaderEpoch() + " ends at " + end.endOffset()))
        .containsExactly("0 ends at 1", "0 ends at 1", "2 ends at 2", "-1 ends at -1");
  }

  @Test
  void theHighWatermarkStandsStillBelowTheMinimum() {
    create(Map.of("min.insync.replicas", "2"));
    write("committed");
    cluster.node(2).kill();
    cluster.node(3).kill();
    var caught = Requests.produce(cluster.node(1), "t", -1, "key", "appended");

    assertThat(errorOf(cluster.finish(caught))).isEqualTo(Errors.NOT_ENOUGH_REPLICAS_AFTER_APPEND);
    assertThat(produce(-1, "refused")).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);
    assertThat(produce(1, "on the leader alone")).isEqualTo(Errors.NONE);
    cluster.clock.advance(1000);
    assertThat(fetch(1, 1, "").highWatermark()).isEqualTo(1);
    assertThat(fetch(1, 1, "").records().sizeInBytes()).isZero();

    cluster.node(2).start();
    cluster.runUntil(
        "both are committed", () -> cluster.replica(1, "t").log().highWatermark().offset() == 3);
  }

  @Test
  void aReplicaThatMayHaveLostItsTailDoesNotLead() throws Exception {
    create(Map.of("min.insync.replicas", "2", "flush.messages", "1000"));
    IntStream.range(0, 20).forEach(i -> write("unsynced"));
    cluster.node(3).kill();
    cluster.runUntil("3 is out", () -> cluster.partition("t").isr().size() == 2);
    cluster.node(2).scheduler.pause();
    cluster.runUntil("2 is out", () -> cluster.partition("t").isr().size() == 1);
    cluster.node(1).cutPower();
    cluster.node(1).start();
    cluster.clock.advance(10_000);
    assertThat(valuesOn(1)).hasSizeLessThan(20);
    assertThat(leader()).isEqualTo(-1);

    cluster.node(2).scheduler.resume();

    cluster.runUntil("1 is in sync", () -> cluster.partition("t").isr().contains(1));
    assertThat(leader()).isEqualTo(2);
    assertThat(valuesOn(1)).hasSize(20);
  }

  @Test
  void aNewLeaderNamesNoEndUntilItHasCommittedWhatItFound() {
    create(Map.of());
    cluster.clock.advance(1000);
    cluster.network.tampering =
        message -> {
          if (message instanceof FetchResponseData answer) {
            answer
                .responses()
                .forEach(topic -> topic.partitions().forEach(each -> each.setHighWatermark(0)));
          }
        };
    write("acknowledged");
    cluster.network.cut(3, 2);
    cluster.node(1).kill();
    cluster.runUntil("2 leads", () -> leads(2));

    assertThat(cluster.finish(Requests.endOffset(cluster.node(2), "t")).errorCode())
        .isEqualTo(Errors.OFFSET_NOT_AVAILABLE.code());

    cluster.network.heal();
    cluster.clock.advance(2000);
    assertThat(cluster.finish(Requests.endOffset(cluster.node(2), "t")).offset()).isEqualTo(1);
  }

  @Test
  void aFollowerThatLagsLeavesTheInSyncSetAndReturns() {
    create(Map.of());
    write("first");
    cluster.network.cut(3, 1);
    cluster.network.cut(1, 3);

    write("held up for the lag time");
    cluster.clock.advance(100);
    assertThat(cluster.partition("t").isr()).containsExactly(1, 2);

    cluster.network.heal();
    cluster.runUntil("it is back", cluster::isWhole);
  }

  @Test
  void aWriteThatCannotBeCommittedTimesOut() {
    create(Map.of());
    isolate(1);
    long startMs = cluster.clock.monotonicMs();

    var answer = cluster.finish(Requests.produce(cluster.node(1), "t", -1, "key", "value"));

    assertThat(errorOf(answer)).isEqualTo(Errors.REQUEST_TIMED_OUT);
    assertThat(cluster.clock.monotonicMs() - startMs).isBetween(5000L, 5500L);
  }

  @Test
  void aReplicaThatWasAwayBringsBackNeitherAKeyNorATransaction() throws Exception {
    create(
        Map.of(
            "cleanup.policy",
            "compact",
            "delete.retention.ms",
            "0",
            "min.cleanable.dirty.ratio",
            "0"));
    write("old");
    RecordBatch open =
        Batches.transactional(
            Codec.NONE, 7, 0, 0, Batches.record(cluster.clock.wallMs(), "other", "aborted"));
    assertThat(errorOf(cluster.finish(Requests.produce(cluster.node(1), "t", -1, open))))
        .isEqualTo(Errors.NONE);
    cluster.node(3).kill();
    cluster
        .replica(1, "t")
        .append(
            new Marker(false, 0).toBatch(7, (short) 1, cluster.clock.wallMs()), Origin.COORDINATOR);
    write(null);
    cluster.finish(Requests.produce(cluster.node(1), "t", -1, "last", "kept"));
    compact(1, 2);
    assertThat(valuesOn(1)).containsExactly(null, "kept");

    cluster.node(3).start();
    cluster.runUntil("it is back", cluster::isWhole);
    compact(1, 2, 3);

    for (int nodeId = 1; nodeId <= 3; nodeId++) {
      assertThat(valuesOn(nodeId)).containsExactly("kept");
      assertThat(cluster.replica(nodeId, "t").log().stableEnd().offset()).isEqualTo(5);
    }
  }

  @Test
  void deletedRecordsStayDeletedOnEveryReplicaThroughAPowerCut() throws Exception {
    create(Map.of());
    write("deleted");
    write("kept");

    assertThat(cluster.finish(Requests.deleteBefore(cluster.node(1), "t", 1)).lowWatermark())
        .isEqualTo(1);
    cluster.nodes.forEach(Node::cutPower);
    cluster.node(3).start();
    cluster.runUntil("it has recovered", () -> cluster.replica(3, "t") != null);

    assertThat(valuesOn(3)).containsExactly("kept");
  }

  @Test
  void aRetryFromFarBehindIsADuplicateOnlyIfItWasStored() {
    create(Map.of());
    write("by another producer");
    IntFunction<Errors> send =
        sequence ->
            errorOf(
                cluster.finish(
                    Requests.produce(
                        cluster.node(1),
                        "t",
                        -1,
                        Batches.of(
                            Codec.NONE,
                            7,
                            0,
                            sequence,
                            Batches.record(cluster.clock.wallMs(), "k", "v")))));
    assertThat(IntStream.range(3, 43).mapToObj(send).toList()).containsOnly(Errors.NONE);

    assertThat(send.apply(3)).isEqualTo(Errors.DUPLICATE_SEQUENCE_NUMBER);
    assertThat(send.apply(2)).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(send.apply(44)).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(cluster.replica(1, "t").log().end().offset()).isEqualTo(41);
  }

  @Test
  void aConsumerIsSentToTheFollowerInItsRack() {
    create(Map.of());
    write("value");
    cluster.clock.advance(100);

    assertThat(fetch(1, 0, "rack-3").preferredReadReplica()).isEqualTo(3);
    assertThat(fetch(1, 0, "rack-1").preferredReadReplica()).isEqualTo(-1);
    assertThat(fetch(3, 0, "rack-3").records().sizeInBytes()).isPositive();
    assertThat(fetch(3, 0, "").errorCode()).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER.code());
  }

  @Test
  void aClientCannotPoseAsAFollower() {
    create(Map.of());
    cluster.network.cut(3, 1);
    cluster.network.cut(1, 3);
    var pending = Requests.produce(cluster.node(1), "t", -1, "key", "value");
    cluster.clock.advance(100);
    FetchRequestData posing = Requests.fetchOf(cluster.image().topic("t").id(), 1);
    posing.replicaState().setReplicaId(3).setReplicaEpoch(1);

    assertThat(cluster.finish(Requests.fetch(cluster.node(1), posing)).errorCode())
        .isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER.code());
    assertThat(pending).isNotDone();
  }

  @ParameterizedTest
  @ValueSource(strings = {"leader", "follower"})
  void aThrottledReplicaCatchesUpAtItsRate(String side) {
    create(Map.of(side + ".replication.throttled.replicas", "*"));
    cluster.node(3).kill();
    IntStream.range(0, 40).forEach(i -> write("x".repeat(400)));
    var rate = Map.of(side + ".replication.throttled.rate", "2000");
    cluster
        .finish(cluster.controller.alterConfigs(ConfigResource.CLUSTER, current -> rate, false))
        .value();
    long startMs = cluster.clock.monotonicMs();

    cluster.node(3).start();
    cluster.runUntil("it is back", cluster::isWhole);

    assertThat(cluster.clock.monotonicMs() - startMs)
        .as("the time for 19 KB")
        .isBetween(7000L, 11_000L);
  }

  @Test
  void aNewTopicDoesNotWaitForAFetchThatIsParked() {
    create(Map.of());
    cluster.clock.advance(1010);
    cluster.create("new", List.of(1, 2, 3), Map.of());
    long startMs = cluster.clock.monotonicMs();

    cluster.finish(Requests.produce(cluster.node(1), "new", -1, "key", "value"));

    assertThat(cluster.clock.monotonicMs() - startMs).isLessThan(150);
  }

  @Test
  void aLeaderWhoseDiskFailsIsReplaced() {
    create(Map.of());
    write("first");
    cluster.node(1).disk.plan(Fault.FAILED_SYNC, 0);

    assertThat(produce(-1, "second")).isEqualTo(Errors.KAFKA_STORAGE_ERROR);

    cluster.runUntil("another leads", () -> leads(2));
    write("third");
  }

  private void create(Map<String, String> configs) {
    cluster.create("t", List.of(1, 2, 3), configs);
  }

  private int leader() {
    return cluster.partition("t").leader();
  }

  private boolean leads(int nodeId) {
    Partition replica = cluster.replica(nodeId, "t");
    return replica != null && replica.role() == Partition.Role.LEADER;
  }

  private void write(String value) {
    cluster.runUntil("the leader knows", () -> leads(leader()));
    assertThat(produce(-1, value)).isEqualTo(Errors.NONE);
  }

  private Errors produce(int acks, String value) {
    return errorOf(
        cluster.finish(Requests.produce(cluster.node(leader()), "t", acks, "key", value)));
  }

  private static Errors errorOf(PartitionProduceResponse answer) {
    return Errors.forCode(answer.errorCode());
  }

  private PartitionData fetch(int nodeId, long offset, String rack) {
    return cluster.finish(
        Requests.fetch(
            cluster.node(nodeId),
            Requests.fetchOf(cluster.image().topic("t").id(), offset).setRackId(rack)));
  }

  private List<String> valuesOn(int nodeId) throws IOException {
    return History.read(cluster.replica(nodeId, "t"), Long.MAX_VALUE).values().stream()
        .map(History.Entry::value)
        .toList();
  }

  /** Makes more passes than it takes to remove whatever may go. */
  private void compact(int... nodeIds) throws IOException {
    for (int pass = 0; pass < 4; pass++) {
      cluster.clock.advance(2000);
      for (int nodeId : nodeIds) {
        cluster.node(nodeId).keepUp(cluster.replica(nodeId, "t"));
      }
    }
  }

  private void isolate(int nodeId) {
    cluster.quorum.cutOff(nodeId);
    for (Node other : cluster.nodes) {
      cluster.network.cut(nodeId, other.id);
      cluster.network.cut(other.id, nodeId);
    }
  }

  private void reconnect(int nodeId) {
    cluster.quorum.reconnect(nodeId);
    cluster.network.heal();
  }
}
