package dev.freshet.server.coordinator;

import dev.freshet.server.runtime.Clock;
import java.io.IOException;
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
  private final CoordinatorLog log;
  private final RecordCodec<R> codec;
  private final Environment environment;
  private final Executor owner;
  private final Executor ownerViaPool;
  private final Journal journal;
  private final SessionTimers timers;
  private final Set<PendingReply<?>> unanswered = new HashSet<>();
  private final S state;
  private long replayedEndOffset;
  private @Nullable Errors dropReason;

  LoadedState(
      CoordinatorLog log,
      RecordCodec<R> codec,
      Function<Effects<R>, S> newState,
      Environment environment,
      Executor owner) {
    this.log = log;
    this.codec = codec;
    this.environment = environment;
    this.owner = owner;
    this.ownerViaPool = task -> environment.pool().execute(() -> owner.execute(task));
    this.journal = new Journal(log, owner, ownerViaPool, this::drop);
    this.timers = new SessionTimers(environment.clock(), this::whenCaughtUp);
    this.state = newState.apply(this);
  }

  void replay() throws IOException {
    replayedEndOffset =
        log.replay(
            (key, value) -> {
              R record = codec.decode(key, value);
              if (record != null) {
                state.apply(record);
              }
            });
  }

  void start() {
    journal.resumeAt(replayedEndOffset);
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

  boolean isDropped() {
    return dropReason != null;
  }

  /** Gives the state up, as it may be ahead of the log, and fails whoever waits on it. */
  void drop(Errors error) {
    dropReason = error;
    timers.cancelAll();
    journal.abandon(error);
    for (PendingReply<?> reply : List.copyOf(unanswered)) {
      reply.fail(error);
    }
  }

  @Override
  public boolean write(List<? extends R> records) {
    List<EncodedRecord> encoded = new ArrayList<>(records.size());
    for (R record : records) {
      encoded.add(codec.encode(record));
    }
    if (!encoded.isEmpty() && !journal.add(encoded)) {
      return false;
    }
    records.forEach(state::apply);
    return true;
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

  private final class PendingReply<T> implements Reply<T> {
    private final Request<S, T> request;

    PendingReply(Request<S, T> request) {
      this.request = request;
    }

    @Override
    public void send(T answer) {
      unanswered.remove(this);
      // The thread that moves the high watermark answers, with no hop back to the owner.
      var unused =
          journal
              .lastWrite()
              .thenAccept(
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
