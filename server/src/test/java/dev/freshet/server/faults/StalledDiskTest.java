package dev.freshet.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.group.registry.MemberClaim;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.storage.batch.Batches;
import dev.freshet.storage.disk.Operation;
import dev.freshet.storage.disk.Operation.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StalledDiskTest {
  private final Rig rig = new Rig();
  private final Client client = rig.connect();
  private final Client other = rig.connect();

  @BeforeEach
  void createATopicWithOneRecord() {
    client.createTopic("events", Map.of());
    assertThat(client.produce("events", "first")).isEqualTo(Errors.NONE);
  }

  @AfterEach
  void stop() {
    rig.close();
  }

  @Test
  void nothingIsAcknowledgedOrShownBeforeItsSync() {
    rig.disk.stall(Operation::isSync);
    var sent = client.send("events", "second");
    rig.awaitStall();

    assertThat(other.values("events")).containsExactly("first");
    assertThat(other.fetch("events", 1).highWatermark()).isEqualTo(1);
    assertThat(sent).isNotDone();

    rig.disk.release();
    assertThat(Client.answer(sent).baseOffset()).isEqualTo(1);
    assertThat(other.values("events")).containsExactly("first", "second");
  }

  @Test
  void theLargestTimestampIsGivenOnceItsRecordIsSynced() {
    rig.disk.stall(Operation::isSync);
    var sent = client.send("events", Batches.of(ManualClock.START_WALL_MS + 1, null, "second"));
    rig.awaitStall();
    Queue<Operation> seen = new ConcurrentLinkedQueue<>();
    rig.disk.observe(seen::add);
    var found = other.offsetOfMaxTimestamp("events");
    Rig.eventually(() -> seen.stream().anyMatch(each -> each.is(Operation.Kind.READ, ".log")));
    assertThat(rig.connect().values("events")).containsExactly("first");
    assertThat(found).isNotDone();

    rig.disk.release();

    assertThat(Client.answer(found)).isEqualTo(Client.answer(sent).baseOffset());
  }

  @Test
  void aSyncThatCannotOpenItsDirectoryIsTriedAgain() {
    client.createTopic("fresh", Map.of());
    rig.disk.stall(each -> each.is(Operation.Kind.SYNC, ".log"));
    var sent = client.send("fresh", "first");
    rig.awaitStall();
    rig.disk.refuseDirectorySyncs(3);
    rig.disk.release();

    Rig.eventually(
        () -> {
          rig.clock.advance(100);
          return sent.isDone();
        });

    assertThat(rig.disk.refusalsLeft()).isZero();
    assertThat(Client.answer(sent).errorCode()).isZero();
    assertThat(other.values("fresh")).containsExactly("first");
  }

  @Test
  void oneSyncCoversAllThatArrivedDuringTheLast() {
    Queue<Operation> seen = new ConcurrentLinkedQueue<>();
    rig.disk.observe(seen::add);
    rig.disk.stall(Operation::isSync);
    List<CompletableFuture<PartitionProduceResponse>> sent = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      sent.add(client.send("events", "value " + i));
    }
    Rig.eventually(() -> seen.stream().filter(each -> each.is(Kind.WRITE, ".log")).count() == 100);

    rig.disk.release();

    assertThat(sent).allMatch(each -> Client.answer(each).errorCode() == 0);
    assertThat(seen.stream().filter(Operation::isSync)).hasSizeBetween(1, 3);
  }

  @Test
  void aProduceThatWaitsForItsSegmentKeepsItsPlaceAndItsBytes() {
    client.createTopic("new", Map.of());
    List<String> values = IntStream.range(0, 20).mapToObj(i -> (i + " ").repeat(1000)).toList();
    rig.disk.stall(operation -> operation.is(Kind.CREATE, ".log"));
    var suspended = values.stream().map(value -> client.send("new", value)).toList();
    var behind = client.send("events", "behind");
    rig.awaitStall();

    // These would take over the memory of the suspended request, had it been given back.
    for (int i = 0; i < 50; i++) {
      assertThat(rig.connect().produce("events", "x".repeat(2000))).isEqualTo(Errors.NONE);
    }
    assertThat(other.values("events")).hasSize(51).doesNotContain("behind");

    rig.disk.release();
    assertThat(Client.answer(behind).baseOffset()).isEqualTo(51);
    assertThat(suspended).allMatch(each -> Client.answer(each).errorCode() == 0);
    assertThat(other.values("new")).isEqualTo(values);
  }

  @Test
  void noPartitionOfARequestIsShownUntilAllAreAppended() {
    client.createTopic("unsynced", Map.of("flush.messages", "1000"));
    client.createTopic("new", Map.of());
    assertThat(client.produce("unsynced", "first")).isEqualTo(Errors.NONE);
    rig.disk.stall(operation -> operation.is(Kind.CREATE, ".log"));
    var sent =
        client.sendToEach(
            List.of("unsynced", "new"), Batches.of(ManualClock.START_WALL_MS, null, "both"));
    rig.awaitStall();

    assertThat(other.values("unsynced")).containsExactly("first");

    rig.disk.release();
    assertThat(Client.answer(sent))
        .extracting(PartitionProduceResponse::baseOffset)
        .containsExactly(1L, 0L);
    assertThat(other.values("unsynced")).containsExactly("first", "both");
    assertThat(other.values("new")).containsExactly("both");
  }

  @Test
  void aWaitingFetchGetsThePartitionsOfARequestTogether() {
    client.createTopic("slow", Map.of());
    assertThat(client.produce("slow", "first")).isEqualTo(Errors.NONE);
    int timers = rig.clock.pendingTimers();
    var waiting = rig.connect().awaitAny(List.of("events", "slow"), 1);
    Rig.eventually(() -> rig.clock.pendingTimers() > timers);

    rig.disk.stall(operation -> operation.isSync() && operation.path().toString().contains("slow"));
    var sent =
        client.sendToEach(
            List.of("events", "slow"), Batches.of(ManualClock.START_WALL_MS, null, "both"));
    Rig.eventually(() -> other.values("events").contains("both"));
    rig.disk.release();

    assertThat(Client.answer(waiting)).containsExactly(2L, 2L);
    assertThat(Client.answer(sent)).allMatch(answer -> answer.errorCode() == 0);
  }

  /** The member's heartbeats would wait behind its request, so it sends none. */
  @ParameterizedTest(name = "{0} of a {1}")
  @CsvSource({
    "WRITE, commit",
    "SYNC, commit",
    "WRITE, produce",
    "SYNC, produce",
    "CREATE, first produce"
  })
  void aStallOfThirtySecondsExpiresNoMember(Kind stalled, String request) {
    client.createTopic("new", Map.of());
    MemberClaim member = client.join();
    rig.disk.stall(operation -> operation.kind() == stalled);
    CompletableFuture<Errors> outcome =
        request.equals("commit")
            ? client.commit(member, "events", 1)
            : client
                .send(request.equals("produce") ? "events" : "new", "value")
                .thenApply(answer -> Errors.forCode(answer.errorCode()));
    rig.awaitStall();

    letTimePass(30_000);
    rig.disk.release();

    assertThat(Client.answer(outcome)).isEqualTo(Errors.NONE);
    assertThat(client.heartbeat(member)).isEqualTo(Errors.NONE);
    // Sessions do run while the disk works.
    Rig.eventually(
        () -> {
          letTimePass(2000);
          return other.memberCount() == 0;
        });
  }

  /**
   * After each step the broker gets a moment to set its next timer, which a stalled one rightly
   * never does. A moment that is too short can only hide an expiry, never cause one.
   */
  private void letTimePass(long totalMs) {
    for (long passedMs = 0; passedMs < totalMs; passedMs += 500) {
      int timers = rig.clock.pendingTimers();
      rig.clock.advance(500);
      for (int waits = 0; waits < 100 && rig.clock.pendingTimers() < timers; waits++) {
        LockSupport.parkNanos(1_000_000);
      }
    }
  }
}
