package dev.freshet.server.metadata;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.runtime.Clock;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Gets decisions into the log, one at a time, by compare-and-set: a decision is appended right
 * behind the entry that it was made on, and is made again if another took that place. Whose entry
 * did shows in its nonce, so an append need not be answered. The controller's executor owns it.
 *
 * <p>The leading node would win every race, so the others first ask it for a turn. A turn waits in
 * its queue like its own work, and holds that back for a moment.
 */
final class Proposer {
  /** The first byte of a question that asks for a turn. */
  static final byte TURN = 0;

  /** Less than the time for which clients wait by default, so that they hear the reason. */
  private static final long DEADLINE_MS = 25_000;

  private static final int FIRST_TURN_MS = 200;
  private static final int LONGEST_TURN_MS = 3200;

  private final MetadataLog log;
  private final Replay replay;
  private final Executor executor;
  private final @Nullable Clock clock;
  private final RandomGenerator random;
  private final Steps steps;
  private final HeapShares shares;
  private final Deque<Job> queue = new ArrayDeque<>();
  private final Map<Integer, Turn> waitingTurns = new HashMap<>();
  private @Nullable Job current;
  private boolean leads;
  private boolean closed;

  /** How an operation is treated. */
  enum Kind {
    ORDINARY,
    /** Its records are never stored. */
    TRIAL,
    /** It goes first, and is dropped if this node does not lead. */
    LEADING
  }

  Proposer(
      MetadataLog log,
      Replay replay,
      Executor executor,
      @Nullable Clock clock,
      RandomGenerator random) {
    this.log = log;
    this.replay = replay;
    this.executor = executor;
    this.clock = clock;
    this.random = random;
    this.shares = new HeapShares(replay.heap());
    this.steps = new Steps(executor, clock);
  }

  /** From any thread. */
  <T> CompletableFuture<T> submit(Function<Decision, T> operation, Kind kind) {
    var proposal = new Proposal<>(operation, kind);
    executor.execute(() -> enqueue(proposal));
    return proposal.result;
  }

  private void enqueue(Proposal<?> proposal) {
    if (closed || (proposal.kind == Kind.LEADING && !leads)) {
      proposal.fail(closed ? stopping() : notLeading());
      return;
    }
    if (clock != null) {
      proposal.deadline =
          clock.schedule(DEADLINE_MS, () -> executor.execute(() -> proposal.fail(timedOut())));
    }
    if (proposal.kind == Kind.LEADING) {
      queue.addFirst(proposal);
      if (current instanceof Turn turn) {
        turn.end();
      }
    } else {
      queue.addLast(proposal);
    }
    startNext();
  }

  /** Answers another node's question for a turn, from any thread. */
  CompletableFuture<byte[]> grantTurn(ByteBuffer question) {
    var turn = new Turn(question.getInt(1), Math.min(question.getInt(5), LONGEST_TURN_MS));
    executor.execute(
        () -> {
          Turn earlier = waitingTurns.putIfAbsent(turn.nodeId, turn);
          if (earlier == null) {
            queue.addLast(turn);
            startNext();
          } else {
            var unused = earlier.granted.thenAccept(turn.granted::complete);
          }
        });
    return turn.granted;
  }

  void entry(long sequence, ByteBuffer entry) {
    Proposal<?> rival = current instanceof Proposal<?> p && p.placeTried == sequence ? p : null;
    boolean own = rival != null && rival.isPart(entry);
    try {
      replay.entry(sequence, entry, rival != null && own ? rival.draft : null);
    } finally {
      if (rival != null) {
        rival.placeTaken(own);
      } else if (current instanceof Turn turn) {
        turn.used();
      }
    }
    replay.compactIfDue();
  }

  void leads(boolean now) {
    leads = now;
    if (!now) {
      // What a deposed node believes of other brokers must not reach the log later.
      failAll(proposal -> proposal.kind == Kind.LEADING, notLeading());
    }
    steps.repeatNow();
  }

  void close() {
    closed = true;
    failAll(proposal -> true, stopping());
  }

  private void failAll(Predicate<Proposal<?>> which, Refusal why) {
    List<Job> jobs = new ArrayList<>(queue);
    if (current != null) {
      jobs.add(current);
    }
    for (Job job : jobs) {
      if (job instanceof Proposal<?> proposal && which.test(proposal)) {
        proposal.fail(why);
      }
    }
  }

  private void startNext() {
    while (current == null && !queue.isEmpty()) {
      Job job = queue.remove();
      if (!job.ended) {
        current = job;
        job.begin();
      }
    }
  }

  private static Refusal timedOut() {
    return new Refusal(
        Errors.REQUEST_TIMED_OUT,
        "The controllers did not confirm this in time; it may still take effect. Check that most of them run.");
  }

  private static Refusal stopping() {
    return new Refusal(Errors.REQUEST_TIMED_OUT, "The broker is stopping. Ask another.");
  }

  private static Refusal notLeading() {
    return new Refusal(Errors.NOT_CONTROLLER, "This node does not lead the controllers.");
  }

  private abstract class Job {
    boolean ended;

    abstract void begin();

    @SuppressWarnings("ReferenceEquality")
    void end() {
      ended = true;
      if (current == this) {
        current = null;
        steps.cancel();
        executor.execute(Proposer.this::startNext);
      }
    }
  }

  private final class Turn extends Job {
    final int nodeId;
    final int lengthMs;
    final CompletableFuture<byte[]> granted = new CompletableFuture<>();

    Turn(int nodeId, int lengthMs) {
      this.nodeId = nodeId;
      this.lengthMs = lengthMs;
    }

    @Override
    void begin() {
      waitingTurns.remove(nodeId);
      steps.pause(lengthMs, this::end);
      granted.complete(ByteBuffer.allocate(Long.BYTES).putLong(replay.sequence()).array());
    }

    void used() {
      if (replay.isMidway()) {
        steps.pause(lengthMs, this::end);
      } else {
        end();
      }
    }
  }

  private final class Proposal<T> extends Job {
    final CompletableFuture<T> result = new CompletableFuture<>();
    final Function<Decision, T> operation;
    final Kind kind;
    Clock.@Nullable Timer deadline;
    @Nullable ImageDraft draft;
    long placeTried = -1;

    private @Nullable T value;
    private final Deque<byte[]> parts = new ArrayDeque<>();
    private int turnMs = FIRST_TURN_MS;

    /** Whether the image is known to show all that was committed before this was asked for. */
    private boolean fresh;

    Proposal(Function<Decision, T> operation, Kind kind) {
      this.operation = operation;
      this.kind = kind;
    }

    @Override
    void begin() {
      decide(false);
    }

    private void decide(boolean hasTurn) {
      long base = replay.sequence();
      var decision = new Decision(replay.image(), shares);
      try {
        value = operation.apply(decision);
        decision.requireReadable();
      } catch (Refusal | RuntimeException e) {
        fail(e);
        return;
      } catch (Error e) {
        fail(e);
        throw e;
      }
      if (kind == Kind.TRIAL || decision.records().isEmpty()) {
        confirm(base);
        return;
      }
      draft = decision.draft();
      parts.clear();
      parts.addAll(EntryParts.split(random.nextLong(), RecordCodec.encode(decision.records())));
      if (leads || hasTurn) {
        append();
      } else {
        askForTurn(base);
      }
    }

    /** A stored decision proves its image current. One that stores nothing has to ask. */
    private void confirm(long base) {
      if (fresh) {
        succeed();
        return;
      }
      steps.call(
          log::latestSequence,
          latest -> {
            fresh = true;
            if (latest <= base) {
              succeed();
            } else {
              steps.await(replay.reach(latest), () -> decide(false));
            }
          },
          this::fail);
    }

    private void askForTurn(long base) {
      int nodeId = replay.image().brokerConfig().nodeId();
      byte[] question = ByteBuffer.allocate(9).put(TURN).putInt(nodeId).putInt(turnMs).array();
      steps.call(
          () ->
              leads
                  ? completedFuture(base)
                  : log.ask(question).thenApply(answer -> ByteBuffer.wrap(answer).getLong()),
          latest -> steps.await(replay.reach(latest), () -> takeTurn(base)),
          this::fail);
    }

    private void takeTurn(long base) {
      if (replay.sequence() == base) {
        append();
      } else {
        decide(true);
      }
    }

    private void append() {
      long place = replay.sequence() + 1;
      byte[] part = parts.element();
      placeTried = place;
      steps.call(
          () -> log.append(place, part),
          stored -> steps.await(replay.reach(place), () -> placeHidden(stored)),
          this::fail);
    }

    boolean isPart(ByteBuffer entry) {
      return entry.equals(ByteBuffer.wrap(parts.element()));
    }

    void placeTaken(boolean byThis) {
      placeTried = -1;
      if (!byThis) {
        turnMs = Math.min(2 * turnMs, LONGEST_TURN_MS);
        steps.await(CompletableFuture.allOf(), () -> decide(false));
      } else if (parts.size() == 1) {
        succeed();
      } else {
        parts.remove();
        append();
      }
    }

    /** A snapshot has skipped the entry. "Taken" may be the answer to a repeat of this very one. */
    private void placeHidden(boolean stored) {
      if (parts.size() > 1) {
        placeTaken(false);
      } else if (stored) {
        succeed();
      } else {
        fail(timedOut());
      }
    }

    private void succeed() {
      end();
      result.complete(value);
    }

    void fail(Throwable cause) {
      end();
      result.completeExceptionally(cause);
    }

    @Override
    void end() {
      super.end();
      if (deadline != null) {
        deadline.cancel();
      }
    }
  }
}
