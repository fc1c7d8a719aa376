package dev.freshet.server.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.partition.Producer;
import dev.freshet.server.partition.TransactionEnd;
import dev.freshet.server.runtime.Clock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * One life of a shard's state machine, from its replay until it is dropped, with the writes, timers
 * and unanswered requests that end with it. The loading thread owns it during {@link #replay}, and
 * the shard's executor afterwards.
 */
final class LoadedState<R, S extends StateMachine<R>> implements Effects<R> {
  private static final long LAZY_WRITE_MS = 10;

  private final CoordinatorLog log;
  private final RecordCodec<R> codec;
  private final Environment environment;
  private final StateBudget budget;
  private final Footprint footprint = new Footprint();
  private final Executor owner;
  private final Executor ownerViaPool;
  private final Journal journal;
  private final SessionTimers timers;
  private final Set<PendingReply<?>> unanswered = new HashSet<>();
  private final S state;
  private boolean flushPlanned;
  private @Nullable Errors dropReason;

  LoadedState(
      CoordinatorLog log,
      RecordCodec<R> codec,
      Function<Effects<R>, S> newState,
      Environment environment,
      StateBudget budget,
      Executor owner) {
    this.log = log;
    this.codec = codec;
    this.environment = environment;
    this.budget = budget;
    this.owner = owner;
    this.ownerViaPool = task -> environment.pool().execute(() -> owner.execute(task));
    this.journal = new Journal(log, owner, ownerViaPool, this::drop);
    this.timers = new SessionTimers(environment.clock(), this::whenCaughtUp);
    this.state = newState.apply(this);
  }

  /** Blocks while it reads. The future tells when all that was read is committed, or why not. */
  CompletableFuture<Errors> replay() throws IOException {
    return log.awaitHighWatermark(log.replay(new Replay()));
  }

  void start() {
    footprint.chargeTo(budget);
    state.onLoaded();
  }

  <T> void run(Request<S, T> request) {
    var reply = new PendingReply<>(request);
    unanswered.add(reply);
    if (dropReason != null) {
      reply.fail(dropReason);
    } else {
      request.operation().run(state, reply);
    }
  }

  /** Whether the state can still serve. It is dropped here if its leader epoch has ended. */
  boolean isCurrent() {
    if (dropReason == null && log.isOver()) {
      drop(Errors.NOT_COORDINATOR);
    }
    return dropReason == null;
  }

  /** Completes once a state that was dropped can no longer change the log. */
  CompletableFuture<?> settled() {
    return journal.lastAppend();
  }

  /** Gives the state up, as it may be ahead of the log, and fails whoever waits on it. */
  void drop(Errors error) {
    dropReason = error;
    footprint.chargeTo(null);
    timers.cancelAll();
    journal.abandon(error);
    for (PendingReply<?> reply : List.copyOf(unanswered)) {
      reply.fail(error);
    }
  }

  @Override
  public boolean write(List<? extends R> records) {
    if (!records.isEmpty() && !queue(records, null)) {
      return false;
    }
    journal.startFlush();
    records.forEach(state::apply);
    return true;
  }

  @Override
  public boolean writeLazily(R record) {
    if (!queue(List.of(record), null)) {
      return false;
    }
    if (!flushPlanned) {
      flushPlanned = true;
      environment.clock().schedule(LAZY_WRITE_MS, () -> resume(this::flushAsPlanned));
    }
    state.apply(record);
    return true;
  }

  @Override
  public Errors writePending(List<? extends R> records, Producer producer) {
    // An append that the log refuses would cost everybody the state.
    Errors refusal = log.refusal(new Payload.Records(List.of(), producer));
    if (refusal != Errors.NONE || records.isEmpty()) {
      return refusal;
    }
    if (!queue(records, producer)) {
      return Errors.RECORD_LIST_TOO_LARGE;
    }
    journal.startFlush();
    records.forEach(record -> state.applyPending(record, producer.id()));
    return Errors.NONE;
  }

  @Override
  public Errors writeMarker(TransactionEnd end) {
    var marker = new Payload.End(end);
    Errors refusal = log.refusal(marker);
    if (refusal == Errors.NONE) {
      journal.add(marker);
      journal.startFlush();
      applyMarker(end.producer().id(), end.marker().commit());
    }
    return refusal;
  }

  @Override
  public boolean hasRoomFor(R record) {
    return journal.hasRoomFor(List.of(codec.encode(record)));
  }

  @Override
  public boolean admits(Demand demand) {
    return budget.admits(demand);
  }

  @Override
  public void hold(long heapBytes) {
    footprint.add(heapBytes);
  }

  @Override
  public void whenSafe(Runnable task) {
    var unused =
        journal
            .lastWrite()
            .thenAccept(
                error -> {
                  if (error == Errors.NONE) {
                    resume(task);
                  }
                });
  }

  @Override
  public void resume(Runnable task) {
    owner.execute(
        () -> {
          if (dropReason == null) {
            task.run();
          }
        });
  }

  @Override
  public int leaderEpoch() {
    return log.leaderEpoch();
  }

  @Override
  public long wallMs() {
    return environment.clock().wallMs();
  }

  @Override
  public long sessionTimeMs() {
    return timers.nowMs();
  }

  @Override
  public Clock.Timer schedule(long delayMs, Runnable task) {
    return timers.schedule(delayMs, task);
  }

  /**
   * Runs a task on the owner once the request path moves and the answers now owed have left. A
   * client that waits for a commit's answer gets none for the heartbeat behind it, and sends no
   * more.
   */
  private void whenCaughtUp(Runnable task) {
    Runnable afterLastWrite =
        () -> {
          CompletableFuture<Errors> lastWrite = journal.lastWrite();
          Executor next = lastWrite.isDone() ? owner : ownerViaPool;
          var unused = lastWrite.thenRun(() -> next.execute(task));
        };
    environment.whenResponsive(() -> owner.execute(afterLastWrite));
  }

  private void flushAsPlanned() {
    flushPlanned = false;
    journal.startFlush();
  }

  /** Returns false, with nothing changed, if a batch or the budget has no room for the records. */
  private boolean queue(List<? extends R> records, @Nullable Producer producer) {
    List<EncodedRecord> encoded = encode(records);
    long[] keys = new long[records.size()];
    int[] sizes = new int[records.size()];
    long growthBytes = 0;
    Demand demand = Demand.UPKEEP;
    for (int i = 0; i < keys.length; i++) {
      byte[] key = encoded.get(i).key();
      byte[] value = encoded.get(i).value();
      keys[i] = Footprint.hashOf(ByteBuffer.wrap(key));
      sizes[i] = value == null ? 0 : codec.heapBytes(records.get(i), key.length + value.length);
      int oldBytes = footprint.bytesOf(keys[i]);
      growthBytes += sizes[i] - (producer == null ? oldBytes : 0);
      if (value != null && oldBytes == 0 && demand == Demand.UPKEEP) {
        demand = codec.demandOfNew(records.get(i));
      }
    }
    if ((growthBytes > 0 && !budget.admits(demand)) || !journal.add(encoded, producer)) {
      return false;
    }
    for (int i = 0; i < keys.length; i++) {
      footprint.put(keys[i], sizes[i], producer);
    }
    return true;
  }

  private void applyMarker(long producerId, boolean commit) {
    footprint.endTransaction(producerId, commit);
    state.applyMarker(producerId, commit);
  }

  private List<EncodedRecord> encode(List<? extends R> records) {
    List<EncodedRecord> encoded = new ArrayList<>(records.size());
    for (R record : records) {
      encoded.add(codec.encode(record));
    }
    return encoded;
  }

  private final class Replay implements CoordinatorLog.Visitor {
    @Override
    public void visit(ByteBuffer key, @Nullable ByteBuffer value, @Nullable Producer producer) {
      long keyHash = Footprint.hashOf(key);
      int storedBytes = key.remaining() + (value == null ? 0 : value.remaining());
      R record = codec.decode(key, value);
      if (record == null) {
        return;
      }
      footprint.put(keyHash, value == null ? 0 : codec.heapBytes(record, storedBytes), producer);
      if (producer == null) {
        state.apply(record);
      } else {
        state.applyPending(record, producer.id());
      }
    }

    @Override
    public void visitMarker(long producerId, boolean commit) {
      applyMarker(producerId, commit);
    }
  }

  private final class PendingReply<T> implements Reply<T> {
    private final Request<S, T> request;
    private final long earlierWrites = journal.writeCount();

    PendingReply(Request<S, T> request) {
      this.request = request;
    }

    @Override
    public void send(T answer) {
      unanswered.remove(this);
      CompletableFuture<Errors> safe = journal.lastWrite();
      if (journal.writeCount() == earlierWrites) {
        // Only a write made after the request came would prove that the state is the latest.
        safe =
            safe.thenCompose(
                error -> error == Errors.NONE ? log.confirmLeadership() : completedFuture(error));
      }
      // The thread that moves the high watermark answers, with no hop back to the owner.
      var unused =
          safe.thenAccept(
              error -> {
                if (error == Errors.NONE) {
                  request.answer().complete(answer);
                } else {
                  request.fail(error);
                }
              });
    }

    @Override
    public void sendNow(T answer) {
      unanswered.remove(this);
      request.answer().complete(answer);
    }

    void fail(Errors error) {
      sendNow(request.failure().apply(error));
    }
  }
}
