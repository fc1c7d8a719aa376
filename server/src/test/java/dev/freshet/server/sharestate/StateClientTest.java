package dev.freshet.server.sharestate;

import static dev.freshet.server.sharestate.DeliveryState.ACKNOWLEDGED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.runtime.HeapBudget;
import dev.freshet.server.runtime.ManualClock;
import dev.freshet.server.runtime.ManualExecutor;
import dev.freshet.server.sharestate.StateCall.Read;
import dev.freshet.server.sharestate.StateCall.Write;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored") // Some writes only keep the others waiting.
final class StateClientTest {
  private static final SharePartitionKey KEY = new SharePartitionKey("g", new Uuid(1, 1), 0);

  private final ManualClock clock = new ManualClock();
  private final List<StateCall> calls = new ArrayList<>();
  private final Deque<CompletableFuture<StoredState>> unanswered = new ArrayDeque<>();
  private final StateClient client =
      new StateClient(
          call -> {
            calls.add(call);
            unanswered.add(new CompletableFuture<>());
            return unanswered.getLast();
          },
          new Environment(
              clock,
              new ManualExecutor(),
              List.of(),
              thrown -> {},
              new HeapBudget(Long.MAX_VALUE)));

  @Test
  void writesThatWaitBecomeOneButNeverPassARead() {
    var first = write(1, 0, 10);
    var second = write(1, 5, 11);
    var third = write(1, -1, 12);
    var read = client.read(KEY, 0);
    var last = write(1, 6, 13);

    answer(Errors.NONE);
    assertThat(first).isDone();
    assertThat(second).isNotDone();
    answer(Errors.FENCED_LEADER_EPOCH);
    assertThat(List.of(second.getNow(null), third.getNow(null)))
        .containsOnly(Errors.FENCED_LEADER_EPOCH);
    answer(Errors.NONE);

    assertThat(read).isDone();
    assertThat(last).isNotDone();
    assertThat(calls)
        .containsExactly(
            new Write(KEY, 1, 0, 0, 10, List.of(accepted(10))),
            new Write(KEY, 1, 0, 5, 11, List.of(accepted(11), accepted(12))),
            new Read(KEY, 0),
            new Write(KEY, 1, 0, 6, 13, List.of(accepted(13))));
  }

  @Test
  void aStaleWriteIsNotJoinedWithACurrentOne() {
    write(1, 0, 10);
    var stale = write(1, 0, 11);
    var current = write(2, 0, 12);

    answer(Errors.NONE);
    answer(Errors.FENCED_STATE_EPOCH);
    answer(Errors.NONE);

    assertThat(stale).isCompletedWithValue(Errors.FENCED_STATE_EPOCH);
    assertThat(current).isCompletedWithValue(Errors.NONE);
  }

  @Test
  void aCallFollowsItsCoordinator() {
    var written = write(1, 0, 10);

    for (Errors error :
        List.of(Errors.NOT_COORDINATOR, Errors.COORDINATOR_LOAD_IN_PROGRESS, Errors.NONE)) {
      assertThat(written).isNotDone();
      answer(error);
      clock.advance(250);
    }

    assertThat(written).isCompletedWithValue(Errors.NONE);
    assertThat(calls).hasSize(3);
  }

  @Test
  void itGivesUpInBoundedTime() {
    var written = write(1, 0, 10);

    for (long ms = 0; ms <= StateClient.PATIENCE_MS && !written.isDone(); ms += 250) {
      answer(Errors.NOT_COORDINATOR);
      clock.advance(250);
    }

    assertThat(written).isCompletedWithValue(Errors.COORDINATOR_NOT_AVAILABLE);
    assertThat(clock.monotonicMs()).isGreaterThanOrEqualTo(StateClient.PATIENCE_MS);
  }

  private CompletableFuture<Errors> write(int stateEpoch, long startOffset, int offset) {
    return client.write(KEY, stateEpoch, 0, startOffset, offset, List.of(accepted(offset)));
  }

  private static StateBatch accepted(long offset) {
    return new StateBatch(offset, offset, ACKNOWLEDGED, 1);
  }

  private void answer(Errors error) {
    assertThat(unanswered).hasSize(1);
    unanswered.remove().complete(StoredState.failed(error));
  }
}
