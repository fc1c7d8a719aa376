package dev.freshet.server.share;

import static dev.freshet.server.share.Acknowledgement.Type.ACCEPT;
import static dev.freshet.server.share.Acknowledgement.Type.RELEASE;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.Controller;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.metadata.NewTopic;
import dev.freshet.server.metadata.TopicRef;
import dev.freshet.server.partition.Partition;
import dev.freshet.server.partition.PartitionTools;
import dev.freshet.server.partition.Partitions;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.runtime.ManualExecutor;
import dev.freshet.server.runtime.Parts;
import dev.freshet.server.runtime.WorkerPool;
import dev.freshet.server.sharestate.DeliveryState;
import dev.freshet.server.sharestate.SharePartitionKey;
import dev.freshet.server.sharestate.StateBatch;
import dev.freshet.storage.batch.BatchBuilder;
import dev.freshet.storage.batch.Decompressors;
import dev.freshet.storage.disk.LocalDisk;
import dev.freshet.storage.disk.OpenFiles;
import dev.freshet.storage.folder.LogStore;
import dev.freshet.storage.log.Origin;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A share partition over a real log of ten records, with its store and its clock in hand. */
class SharePartitionTest {
  private static final Holder ANN = new Holder("User:x", "g", "ann");
  private static final Holder BOB = new Holder("User:x", "g", "bob");

  private final ManualClock clock = new ManualClock();
  private final ManualExecutor pool = new ManualExecutor();
  private final MemoryStates store = new MemoryStates();
  private final HeapBudget heap = new HeapBudget(100_000_000);
  private final Parts parts = new Parts();
  private Controller controller;
  private Partition partition;
  private SharePartitionKey key;
  private DeliveryTools deliveryTools;
  private SharePartitions shares;
  private DeliveryRules rules;
  private boolean reachable;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    var disk = new LocalDisk();
    var config = BrokerConfig.parse(Map.of("node.id", "1", "log.dirs", folder.toString()));
    Path metadata = folder.resolve("__freshet_metadata");
    controller =
        parts.own(Controller.open(disk, metadata, config, "c", Runnable::run, new Random(1)));
    controller.registerBroker(1, Map.of("PLAINTEXT", new Endpoint("h", 1)), null, Map.of()).join();
    var tools = new PartitionTools(parts.own(new Decompressors()), Runnable::run, clock);
    var logs = parts.own(new LogStore(new OpenFiles(disk, 8), List.of(folder), 0));
    var partitions = new Partitions(logs, tools);
    partitions.recover(controller.image(), parts.own(new WorkerPool("recovery", 1, e -> {})), 1);
    controller.subscribe(partitions);
    controller.createTopics(List.of(new NewTopic("jobs", 1, 1, List.of(), Map.of())), false).join();
    partition = partitions.get("jobs", 0);
    append();
    key = new SharePartitionKey("g", controller.image().topic("jobs").id(), 0);
    rules = DeliveryRules.of(controller.image(), "g");
    DeadLetters letters = (key, source, all) -> completedFuture(reachable ? all.size() : 0);
    deliveryTools = new DeliveryTools(store, letters, controller::image, clock, pool);
    shares = new SharePartitions(deliveryTools, 1 << 20, heap);
  }

  @AfterEach
  void stop() {
    parts.close();
  }

  @Test
  void theLatestOffsetIsStoredBeforeAnythingIsDelivered() {
    store.startOffset = -1;

    assertThat(share().next(1, rules)).isNull();
    assertThat(store.startOffset).isEqualTo(10);
  }

  @Test
  void acknowledgementsAreConfirmedByTheWriteThatTheyShare() {
    acquire(ANN, 3);
    acquire(BOB, 3);
    pool.stall();

    var first = acknowledge(ANN, 0, 2, ACCEPT);
    var second = acknowledge(BOB, 3, 5, ACCEPT);
    var verified = share().verify();
    assertThat(List.of(first, second, verified)).noneMatch(CompletableFuture::isDone);
    pool.resume();

    assertThat(List.of(first.join(), second.join())).containsOnly(Verdict.DONE);
    assertThat(verified).isCompletedWithValue(true);
    assertThat(store.writes).isOne();
    assertThat(store.reads).as("reads, with the one that loaded it").isOne();
    assertThat(store.startOffset).isEqualTo(6);
    assertThat(shares.counts().acknowledged(ACCEPT)).isEqualTo(6);
  }

  @Test
  void afterAFailedWriteNothingIsDeliveredUntilAllIsStored() {
    acquire(ANN, 3);
    store.failure = Errors.COORDINATOR_NOT_AVAILABLE;

    assertThat(acknowledge(ANN, 1, 1, ACCEPT).join().error()).isEqualTo(store.failure);
    clock.advance(SharePartition.RETRY_MS);
    assertThat(share().next(1, rules)).isNull();

    store.failure = Errors.NONE;
    clock.advance(SharePartition.RETRY_MS);
    assertThat(store.batches())
        .containsExactly(new StateBatch(1, 1, DeliveryState.ACKNOWLEDGED, 1));
    assertThat(acquire(BOB, 1)).as("Ann has kept her locks").containsExactly(new Acquired(3, 3, 1));
  }

  @Test
  void aLockEndsByItselfAndWakesThoseWhoWait() {
    acquire(ANN, 10);
    var wakes = new AtomicInteger();
    share().addWaiter(wakes::incrementAndGet);

    clock.advance(rules.lockMs() - 1);
    assertThat(wakes).hasValue(0);
    assertThat(shares.counts().inFlight()).isEqualTo(10);
    clock.advance(1);

    assertThat(wakes).hasValue(1);
    assertThat(shares.counts().expiredLocks()).isEqualTo(10);
    assertThat(shares.counts().inFlight()).isZero();
    assertThat(store.batches()).hasSize(10).allMatch(batch -> batch.deliveryCount() == 1);
  }

  @Test
  void aStateThatWasMadeAnewIsNoticedEvenUnderTheSameEpochAndStart() {
    acquire(ANN, 3);
    acknowledge(ANN, 1, 2, ACCEPT).join();
    SharePartition stale = share();

    store.byOffset.clear();

    assertThat(stale.verify()).isCompletedWithValue(false);
    assertThat(acquire(BOB, 3)).containsExactly(new Acquired(0, 2, 1));
  }

  @Test
  void afterAnUnansweredReadNoWriteReachesTheStateOfAGroupThatWasMadeAgain() {
    acquire(ANN, 10);
    acknowledge(ANN, 0, 4, ACCEPT).join();
    store.startOffset = 0;
    loseARead();

    assertThat(acknowledge(ANN, 5, 9, ACCEPT).join().error())
        .isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
    assertThat(acquire(BOB, 10)).containsExactly(new Acquired(0, 9, 1));
  }

  @Test
  void afterAnUnansweredReadWritesToTheSameStateGoOn() {
    acquire(ANN, 10);
    loseARead();
    store.failure = Errors.COORDINATOR_NOT_AVAILABLE;
    assertThat(acknowledge(ANN, 0, 4, ACCEPT).join().error()).isEqualTo(store.failure);
    store.failure = Errors.NONE;

    assertThat(acknowledge(ANN, 5, 9, ACCEPT).join()).isEqualTo(Verdict.DONE);
    assertThat(store.startOffset).isEqualTo(10);
  }

  @Test
  void offsetsThatWereDoneWithAreNotCountedAgain() {
    acquire(ANN, 5);
    acknowledge(ANN, 0, 2, ACCEPT).join();

    assertThat(acknowledge(BOB, 0, 1, ACCEPT).join()).isEqualTo(Verdict.DONE);
    assertThat(acknowledge(ANN, 0, 4, ACCEPT).join()).isEqualTo(Verdict.DONE);

    assertThat(shares.counts().acknowledged(ACCEPT)).isEqualTo(5);
  }

  @Test
  void aResetIsNoticedThoughThereIsNothingToDeliver() {
    acquire(ANN, 10);
    acknowledge(ANN, 0, 9, ACCEPT).join();
    store.stateEpoch++;
    store.startOffset = 4;

    clock.advance(SharePartition.RECHECK_MS);

    assertThat(share().next(1, rules)).isNull();
    assertThat(acquire(BOB, 1)).containsExactly(new Acquired(4, 4, 1));
  }

  @Test
  void aFencedWriteSendsTheMemberAwayAndDropsTheWindow() {
    acquire(ANN, 3);
    store.stateEpoch++;
    store.startOffset = 8;

    assertThat(acknowledge(ANN, 0, 0, RELEASE).join().error())
        .isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
    assertThat(shares.counts().inFlight()).isZero();
    assertThat(acquire(BOB, 3)).containsExactly(new Acquired(8, 9, 1));
  }

  @Test
  void aRejectedRecordHoldsTheStartBackUntilItsLetterIsWritten() {
    rules = new DeliveryRules(1000, 5, 100, true, false, "", "dlq.jobs", false);
    acquire(ANN, 2);

    assertThat(acknowledge(ANN, 0, 1, Acknowledgement.Type.REJECT).join()).isEqualTo(Verdict.DONE);
    clock.advance(2 * SharePartition.IDLE_MS);
    assertThat(store.batches()).hasSize(2).allMatch(at -> at.state() == DeliveryState.ARCHIVING);

    reachable = true;
    clock.advance(SharePartition.RETRY_MS);
    assertThat(store.startOffset).isEqualTo(2);
  }

  @Test
  void anIdleOneIsForgottenWithItsTimer() {
    int timers = clock.pendingTimers();
    acquire(ANN, 3);

    clock.advance(rules.lockMs());
    clock.advance(SharePartition.IDLE_MS);

    assertThat(shares.find(key)).isNull();
    assertThat(clock.pendingTimers()).isEqualTo(timers);
  }

  @Test
  void itEndsWithItsTopic() {
    acquire(ANN, 3);

    controller.deleteTopics(List.of(new TopicRef.ByName("jobs"))).join();

    assertThat(shares.counts().inFlight()).isZero();
    assertThat(shares.find(key)).isNull();
  }

  @Test
  void anotherSharePartitionWaitsForRoom() {
    shares = new SharePartitions(deliveryTools, 2 * WindowBudget.PARTITION_BYTES, heap);
    var other = new SharePartitionKey("other", key.topicId(), 0);
    SharePartition first = share();

    assertThat(shares.open(other, partition)).isNull();
    assertThat(share()).isSameAs(first);

    clock.advance(SharePartition.IDLE_MS);
    assertThat(shares.open(other, partition)).isNotNull();
  }

  @Test
  void windowsAreNarrowWhileOthersFillTheirShareOfTheHeap() {
    shares = new SharePartitions(deliveryTools, 2 * 100 * WindowBudget.RUN_BYTES, heap);
    SharePartition other = shares.open(new SharePartitionKey("other", key.topicId(), 0), partition);
    var batch = List.of(new LogBatch(0, 199, true));
    var wholeBatches = new Demand(1, 1, false);
    assertThat(share().acquire(ANN, 0, batch, wholeBatches, rules))
        .containsExactly(new Acquired(0, 199, 1));

    assertThat(other.acquire(BOB, 0, batch, new Demand(500, 500, false), rules))
        .containsExactly(new Acquired(0, WindowBudget.NARROW_LOCKS - 1, 1));
    assertThat(other.next(1, rules)).isNull();

    assertThat(acknowledge(ANN, 0, 199, ACCEPT).join()).isEqualTo(Verdict.DONE);
    long next = other.next(1, rules).firstOffset();
    assertThat(other.acquire(BOB, next, batch, wholeBatches, rules))
        .containsExactly(new Acquired(WindowBudget.NARROW_LOCKS, 199, 1));
  }

  @Test
  void aHeapThatOthersFillNarrowsWindowsAndThenAdmitsNoSharePartition() {
    heap.add(48_000_000);
    long roomBytes = heap.roomBytes(HeapBudget.Step.ENTRY);
    assertThat(acquire(ANN, 10)).containsExactly(new Acquired(0, WindowBudget.NARROW_LOCKS - 1, 1));

    heap.add(roomBytes);
    assertThat(shares.open(new SharePartitionKey("other", key.topicId(), 0), partition)).isNull();

    shares.close();
    assertThat(heap.roomBytes(HeapBudget.Step.ENTRY)).as("once it has given back its own").isZero();
  }

  private SharePartition share() {
    return shares.open(key, partition);
  }

  private void loseARead() {
    store.failure = Errors.COORDINATOR_NOT_AVAILABLE;
    assertThat(share().verify()).isCompletedWithValue(false);
    store.failure = Errors.NONE;
  }

  private void append() throws IOException {
    var batch = new BatchBuilder(clock.wallMs());
    IntStream.range(0, 10).forEach(index -> batch.add(null, new byte[1]));
    partition.append(batch.build(), Origin.CLIENT);
  }

  private List<Acquired> acquire(Holder holder, int count) {
    long from = share().next(count, rules).firstOffset();
    var batches = List.of(new LogBatch(0, 9, true));
    var ranges = share().acquire(holder, from, batches, new Demand(count, count, true), rules);
    assertThat(share().handOver(holder, ranges, rules)).isTrue();
    return ranges;
  }

  private CompletableFuture<Verdict> acknowledge(
      Holder holder, long first, long last, Acknowledgement.Type type) {
    return share().acknowledge(holder, List.of(new Acknowledgement(first, last, type)), rules);
  }
}
