package dev.freshet.server.sharestate;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.coordinator.Environment;
import dev.freshet.server.sharestate.StateCall.Delete;
import dev.freshet.server.sharestate.StateCall.Initialize;
import dev.freshet.server.sharestate.StateCall.Read;
import dev.freshet.server.sharestate.StateCall.Write;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Repeats calls while their coordinator is moving, and keeps those about one key in order. Each key
 * has one call under way; the writes that come meanwhile become one. Any thread may use it, and its
 * monitor guards the queues.
 */
public final class StateClient implements ShareStates, StateCalls {
  /** Outlasts the failover of a coordinator, and ends before a client's request times out. */
  static final long PATIENCE_MS = 20_000;

  /**
   * Ends before a group's coordinator that is cut off can have a successor to get in the way of.
   */
  private static final long GROUP_PATIENCE_MS = 2000;

  private static final long FIRST_PAUSE_MS = 10;
  private static final long MAX_PAUSE_MS = 250;

  /** Keeps a joined write well within a batch of the log. */
  private static final int MAX_JOINED_BATCHES = 10_000;

  private final StateCalls router;
  private final Environment environment;

  /** The first of each queue is under way. */
  private final Map<SharePartitionKey, Deque<Turn>> queues = new HashMap<>();

  public StateClient(StateCalls router, Environment environment) {
    this.router = router;
    this.environment = environment;
  }

  @Override
  public CompletableFuture<StoredState> read(SharePartitionKey key, int leaderEpoch) {
    return call(new Read(key, leaderEpoch));
  }

  @Override
  public CompletableFuture<Errors> write(
      SharePartitionKey key,
      int stateEpoch,
      int leaderEpoch,
      long startOffset,
      int deliveryCompleteCount,
      List<StateBatch> batches) {
    return call(new Write(
            key, stateEpoch, leaderEpoch, startOffset, deliveryCompleteCount, List.copyOf(batches)))
        .thenApply(StoredState::error);
  }

  @Override
  public CompletableFuture<StoredState> call(StateCall call) {
    if (call.flaw() != null) {
      return completedFuture(StoredState.failed(Errors.INVALID_REQUEST));
    }
    var answer = new CompletableFuture<StoredState>();
    var turn = new Turn(call, answer);
    synchronized (this) {
      Deque<Turn> queue = queues.computeIfAbsent(call.key(), key -> new ArrayDeque<>(2));
      if (queue.size() > 1 && queue.getLast().absorb(call, answer)) {
        return answer;
      }
      queue.add(turn);
      if (queue.size() > 1) {
        return answer;
      }
    }
    turn.attempt();
    return answer;
  }

  private synchronized @Nullable Turn nextAfter(SharePartitionKey key) {
    Deque<Turn> queue = requireNonNull(queues.get(key));
    queue.removeFirst();
    if (queue.isEmpty()) {
      queues.remove(key);
    }
    return queue.peekFirst();
  }

  /** Once under way, it belongs to the one attempt that is running. */
  private final class Turn {
    private final List<CompletableFuture<StoredState>> answers = new ArrayList<>(1);
    private final long deadlineMs;
    private StateCall call;
    private long pauseMs = FIRST_PAUSE_MS;

    Turn(StateCall call, CompletableFuture<StoredState> answer) {
      this.call = call;
      answers.add(answer);
      boolean ofGroup = call instanceof Initialize || call instanceof Delete;
      deadlineMs = environment.clock().monotonicMs() + (ofGroup ? GROUP_PATIENCE_MS : PATIENCE_MS);
    }

    boolean absorb(StateCall other, CompletableFuture<StoredState> answer) {
      if (!(call instanceof Write first && other instanceof Write second)
          || first.stateEpoch() != second.stateEpoch()
          || first.leaderEpoch() != second.leaderEpoch()
          || first.batches().size() + second.batches().size() > MAX_JOINED_BATCHES) {
        return false;
      }
      List<StateBatch> batches = new ArrayList<>(first.batches());
      batches.addAll(second.batches());
      call =
          new Write(
              first.key(),
              first.stateEpoch(),
              first.leaderEpoch(),
              Math.max(first.startOffset(), second.startOffset()),
              second.countAfter(first.startOffset(), first.deliveryCompleteCount()),
              batches);
      answers.add(answer);
      return true;
    }

    void attempt() {
      var unused = router.call(call).thenAccept(this::onAnswer);
    }

    private void onAnswer(StoredState answer) {
      switch (answer.error()) {
        case NOT_COORDINATOR, COORDINATOR_NOT_AVAILABLE, COORDINATOR_LOAD_IN_PROGRESS -> retry();
        // The call has no flaw, so this is Kafka's word for a state that does not exist.
        case INVALID_REQUEST -> finish(StoredState.failed(Errors.UNKNOWN_TOPIC_OR_PARTITION));
        default -> finish(answer);
      }
    }

    private void retry() {
      if (environment.clock().monotonicMs() + pauseMs > deadlineMs) {
        finish(StoredState.failed(Errors.COORDINATOR_NOT_AVAILABLE));
        return;
      }
      long delayMs = pauseMs;
      pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS);
      environment.clock().schedule(delayMs, () -> environment.pool().execute(this::attempt));
    }

    private void finish(StoredState answer) {
      Turn next = nextAfter(call.key());
      if (next != null) {
        environment.pool().execute(next::attempt); // This thread may be one that syncs.
      }
      answers.forEach(each -> each.complete(answer));
    }
  }
}
