package dev.freshet.server.share;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.sharestate.SharePartitionKey;
import dev.freshet.server.sharestate.StateBatch;
import dev.freshet.server.sharestate.StoredState;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * A share partition's line to its stored state, for one leader epoch and one state epoch. One call
 * is under way at a time, and the next serves all who came meanwhile. Calls start on the pool, so
 * the coordinator never runs under a share partition's lock. The monitor guards it.
 */
final class StateLink {
  /** One call: a write if anyone has asked for one, and otherwise a read. */
  private static final class Round {
    final CompletableFuture<Errors> outcome = new CompletableFuture<>();
    final List<StateBatch> batches = new ArrayList<>();
    boolean writes;
    boolean whole;
  }

  /** How far a state has got: its start, and how many offsets above that are done with. */
  private record Mark(long startOffset, int doneCount) {}

  private final DeliveryTools tools;
  private final SharePartitionKey key;
  private final int leaderEpoch;
  private final int stateEpoch;
  private Mark wanted;

  /** What the last write that went out has said, or else the load. */
  private Mark sent;

  private @Nullable Round next;
  private boolean busy;
  private long askedMs;

  /** Between a failed write and a whole one, a read cannot tell whose state it sees. */
  private boolean inDoubt;

  /**
   * A read opens a state that was made anew to writes, even if its answer is lost. So no write
   * follows a failed read until another has shown whose state it is.
   */
  private boolean mustRead;

  private Errors refusal = Errors.NONE;

  StateLink(DeliveryTools tools, SharePartitionKey key, int leaderEpoch, StoredState stored) {
    this.tools = tools;
    this.key = key;
    this.leaderEpoch = leaderEpoch;
    stateEpoch = stored.stateEpoch();
    wanted = new Mark(stored.startOffset(), doneIn(stored));
    sent = wanted;
    askedMs = tools.lockTimeMs();
  }

  /** Whether an error says that the state is another's now, or gone. */
  static boolean isFinal(Errors error) {
    return switch (error) {
      case FENCED_LEADER_EPOCH, FENCED_STATE_EPOCH, UNKNOWN_TOPIC_OR_PARTITION -> true;
      default -> false;
    };
  }

  /** When the coordinator was last called. */
  synchronized long askedMs() {
    return askedMs;
  }

  synchronized boolean isBehind(Window window) {
    return wanted.startOffset < window.startOffset();
  }

  synchronized CompletableFuture<Errors> write(Window window, List<StateBatch> batches) {
    wanted = new Mark(window.startOffset(), window.doneCount());
    Round round = nextRound();
    round.writes = true;
    round.batches.addAll(batches);
    return start(round);
  }

  /** Makes up for any write that has failed. */
  synchronized CompletableFuture<Errors> writeWhole(Window window) {
    nextRound().whole = true;
    return write(window, window.snapshot());
  }

  /** Asks whether the state is still this one's to change. */
  synchronized CompletableFuture<Errors> verify() {
    return start(nextRound());
  }

  private Round nextRound() {
    if (next == null) {
      next = new Round();
    }
    return next;
  }

  private CompletableFuture<Errors> start(Round round) {
    askedMs = tools.lockTimeMs();
    if (!busy) {
      busy = true;
      tools.ioPool().execute(this::send);
    }
    return round.outcome;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The store's futures never fail.
  private void send() {
    Round round;
    Mark mark;
    boolean reads;
    Errors refused;
    synchronized (this) {
      round = requireNonNull(next);
      next = null;
      round.writes |= inDoubt;
      mark = wanted;
      reads = mustRead || !round.writes;
      refused = refusal;
    }
    CompletableFuture<Errors> checked =
        refused == Errors.NONE && reads
            ? tools.states().read(key, leaderEpoch).thenApply(this::compare)
            : completedFuture(refused);
    checked
        .thenCompose(
            error ->
                error == Errors.NONE && round.writes
                    ? store(mark, round.batches)
                    : completedFuture(error))
        .thenAccept(error -> finish(round, error));
  }

  private CompletableFuture<Errors> store(Mark mark, List<StateBatch> batches) {
    synchronized (this) {
      sent = mark;
    }
    batches.removeIf(batch -> batch.lastOffset() < mark.startOffset);
    return tools
        .states()
        .write(key, stateEpoch, leaderEpoch, mark.startOffset, mark.doneCount, batches);
  }

  /** A group that was deleted and made again can reach the same state epoch, so all must fit. */
  private synchronized Errors compare(StoredState stored) {
    mustRead = stored.error() != Errors.NONE;
    boolean same =
        stored.stateEpoch() == stateEpoch
            && stored.startOffset() == sent.startOffset
            && doneIn(stored) >= sent.doneCount;
    return mustRead || same ? stored.error() : Errors.FENCED_STATE_EPOCH;
  }

  private static int doneIn(StoredState stored) {
    long done =
        stored.batches().stream()
            .filter(batch -> Run.isDone(batch.state()))
            .mapToLong(batch -> batch.lastOffset() - batch.firstOffset() + 1)
            .sum();
    return (int) Math.min(done, Integer.MAX_VALUE);
  }

  private void finish(Round round, Errors error) {
    synchronized (this) {
      refusal = isFinal(error) ? error : refusal;
      inDoubt = round.writes && (error != Errors.NONE || (inDoubt && !round.whole));
      busy = next != null;
      if (busy) {
        tools.ioPool().execute(this::send);
      }
    }
    round.outcome.complete(error);
  }
}
