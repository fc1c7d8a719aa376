package dev.freshet.server.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.apache.kafka.common.protocol.Errors.COORDINATOR_LOAD_IN_PROGRESS;
import static org.apache.kafka.common.protocol.Errors.COORDINATOR_NOT_AVAILABLE;
import static org.apache.kafka.common.protocol.Errors.NOT_COORDINATOR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.runtime.ManualExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A coordinator whose partition comes, goes and loses replicas. */
final class MovingCoordinatorTest {
  private final ManualClock clock = new ManualClock();
  private final List<Throwable> fatal = new ArrayList<>();
  private final Epoch first = new Epoch();
  private Epoch led = first;
  private final Coordinator<String, Letters> coordinator =
      new Coordinator<>(
          new MemoryLog() {
            @Override
            public CoordinatorLog log(int partition) {
              return led;
            }
          },
          new Letters.Codec(),
          Letters::new,
          new Environment(
              clock, new ManualExecutor(), List.of(), fatal::add, new HeapBudget(Long.MAX_VALUE)));

  @AfterEach
  void noInvariantBroke() {
    assertThat(fatal).isEmpty();
  }

  @Test
  void aDeposedCoordinatorFailsParkedRequestsAndStopsItsTimers() {
    var fired = new AtomicBoolean();
    var parked = submit((state, reply) -> state.effects.schedule(100, () -> fired.set(true)));

    elect(null);
    clock.advance(1000);

    assertThat(parked).isCompletedWithValue(NOT_COORDINATOR.name());
    assertThat(read()).isCompletedWithValue(NOT_COORDINATOR.name());
    assertThat(fired).isFalse();
  }

  @Test
  void anElectedCoordinatorLoadsWithoutBeingAsked() {
    elect(new Epoch());
    assertThat(led.replays).isOne();

    coordinator.refreshAll();
    assertThat(led.replays).isOne();
  }

  @Test
  void whatOneEpochDecidedIsNotAppendedInTheNext() {
    assertThat(write("a")).isDone();
    first.holdAppends();
    var underWay = write("b");
    var queued = write("c");

    elect(first.successor());
    first.failNextAppend(Errors.NOT_LEADER_OR_FOLLOWER);
    first.releaseAppends();

    assertThat(underWay).isCompletedWithValue(NOT_COORDINATOR.name());
    assertThat(queued).isCompletedWithValue(NOT_COORDINATOR.name());
    assertThat(write("d")).isCompletedWithValue("ad");
    assertThat(led.records()).hasSize(2);
  }

  @Test
  void aRequestThatComesBeforeTheNewsOfAnElectionGetsNoOldState() {
    assertThat(write("a")).isDone();
    first.over = true;
    led = new Epoch();

    assertThat(read()).isCompletedWithValue("");
  }

  @Test
  void noOperationRunsUntilTheReplayedRecordsAreCommitted() {
    first.holdSyncs();
    assertThat(write("a")).isNotDone();
    elect(first.successor());
    Operation<Letters, String> peek = (state, reply) -> reply.sendNow(state.text);

    var early = submit(peek);
    clock.advance(Shard.LOAD_PATIENCE_MS);
    assertThat(early).isCompletedWithValue(COORDINATOR_LOAD_IN_PROGRESS.name());

    led.finishSync(Errors.NONE);
    assertThat(submit(peek)).isCompletedWithValue("a");
  }

  @Test
  void aLoadThatAnElectionOvertakesIsDoneAgain() {
    first.holdSyncs();
    assertThat(write("a")).isNotDone();
    Epoch second = first.successor();
    elect(second);

    elect(new Epoch());
    second.finishSync(Errors.NONE);

    assertThat(led.replays).isOne();
    assertThat(read()).isCompletedWithValue("");
  }

  @Test
  void aReloadInTheSameEpochWaitsForTheAppendUnderWay() {
    assertThat(read()).isDone();
    first.holdSyncs();
    var timedOut = write("a");
    first.holdAppends();
    assertThat(write("b")).isNotDone();
    first.finishSync(Errors.REQUEST_TIMED_OUT);
    assertThat(timedOut).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE.name());

    var read = read();
    first.releaseAppends();

    assertThat(read).isCompletedWithValue("b");
  }

  @Test
  void belowTheMinimumOfReplicasNothingIsLoaded() {
    first.enoughReplicas = false;
    assertThat(read()).isCompletedWithValue(COORDINATOR_NOT_AVAILABLE.name());
    assertThat(first.replays).isZero();

    first.enoughReplicas = true;
    coordinator.refreshAll();
    assertThat(first.replays).isOne();
  }

  @Test
  void aReadWaitsForProofOfLeadershipAndAWriteIsItsOwn() {
    first.confirmation = new CompletableFuture<>();
    assertThat(write("a")).isCompletedWithValue("a");
    var read = read();
    assertThat(read).isNotDone();

    first.confirmation.complete(NOT_COORDINATOR);

    assertThat(read).isCompletedWithValue(NOT_COORDINATOR.name());
  }

  /** Null takes the partition to another broker. */
  private void elect(Epoch next) {
    led.over = true;
    led = next;
    coordinator.refreshAll();
  }

  private CompletableFuture<String> write(String letters) {
    return submit((state, reply) -> state.write(letters, reply));
  }

  private CompletableFuture<String> read() {
    return submit(Letters::read);
  }

  private CompletableFuture<String> submit(Operation<Letters, String> operation) {
    return coordinator.submit("key", operation, Errors::name);
  }

  private static final class Epoch extends MemoryLog {
    boolean over;
    boolean enoughReplicas = true;
    CompletableFuture<Errors> confirmation = completedFuture(Errors.NONE);

    /** An epoch with the same records, as far committed as they are here. */
    Epoch successor() {
      var next = new Epoch();
      if (!awaitHighWatermark(batches.size()).isDone()) {
        next.holdSyncs();
      }
      batches.forEach(batch -> assertThat(next.append(batch)).isDone());
      return next;
    }

    @Override
    public boolean isOver() {
      return over;
    }

    @Override
    public boolean hasEnoughReplicas() {
      return enoughReplicas;
    }

    @Override
    public CompletableFuture<Errors> confirmLeadership() {
      return confirmation;
    }
  }
}
