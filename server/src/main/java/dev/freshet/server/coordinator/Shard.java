package dev.freshet.server.coordinator;

import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.SerialExecutor;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The coordinator of one partition. It loads its state when this broker is elected or a request
 * needs it, and drops it when the leader epoch ends or a write fails. Its serial executor owns all
 * of its fields.
 */
final class Shard<R, S extends StateMachine<R>> {
  /** Requests wait this long for a load, which spares clients a back-off after a quick one. */
  static final long LOAD_PATIENCE_MS = 1000;

  private static final Logger LOG = LoggerFactory.getLogger(Shard.class);

  private final CoordinatorTopic topic;
  private final int partition;
  private final RecordCodec<R> codec;
  private final Function<Effects<R>, S> newState;
  private final Environment environment;
  private final StateBudget budget;
  private final Executor executor;
  private @Nullable LoadedState<R, S> loaded;
  private @Nullable Load load;
  private CompletableFuture<?> lastStateSettled = CompletableFuture.completedFuture(null);
  private boolean lastLoadFailed;
  private boolean closed;

  Shard(
      CoordinatorTopic topic,
      int partition,
      RecordCodec<R> codec,
      Function<Effects<R>, S> newState,
      Environment environment,
      StateBudget budget) {
    this.topic = topic;
    this.partition = partition;
    this.codec = codec;
    this.newState = newState;
    this.environment = environment;
    this.budget = budget;
    var serial = new SerialExecutor(new CallerFirstExecutor(environment.pool()));
    this.executor = task -> serial.execute(() -> runGuarded(task));
  }

  <T> CompletableFuture<T> submit(Operation<S, T> operation, Function<Errors, T> failure) {
    var request = new Request<>(operation, failure, new CompletableFuture<>());
    executor.execute(() -> serve(request));
    return request.answer();
  }

  /**
   * Follows a change of the partition: drops the state of an epoch that has ended, and loads that
   * of a new one.
   *
   * @param loader runs the replay, unless a request has started one already
   */
  void refresh(Executor loader) {
    executor.execute(
        () -> {
          if (!closed && current() == null && load == null) {
            startLoad(loader);
          }
        });
  }

  void close() {
    executor.execute(this::shutDown);
  }

  private @Nullable LoadedState<R, S> current() {
    if (loaded != null && !loaded.isCurrent()) {
      lastStateSettled = loaded.settled();
      loaded = null;
    }
    return loaded;
  }

  private void serve(Request<S, ?> request) {
    LoadedState<R, S> state = current();
    if (closed) {
      request.fail(Errors.NOT_COORDINATOR);
    } else if (state != null) {
      state.run(request);
    } else {
      Errors refusal = load == null ? startLoad(environment.pool()) : Errors.NONE;
      if (load == null) {
        request.fail(refusal);
      } else {
        load.admit(request);
      }
    }
  }

  /** Returns why no load can start, or NONE. */
  private Errors startLoad(Executor loader) {
    CoordinatorLog log = topic.log(partition);
    if (log == null) {
      return Errors.NOT_COORDINATOR;
    }
    if (!log.hasEnoughReplicas()) {
      return Errors.COORDINATOR_NOT_AVAILABLE;
    }
    var started = new Load(log);
    load = started;
    // An append of the state before may be on its way yet, and the replay must not miss it.
    var unused = lastStateSettled.thenRun(() -> loader.execute(() -> replay(started)));
    return Errors.NONE;
  }

  /** Runs on a thread that may block. Nothing is revealed that a later leader could lack. */
  private void replay(Load started) {
    try {
      var state = new LoadedState<>(started.log, codec, newState, environment, budget, executor);
      var unused =
          state.replay().thenAccept(outcome -> later(() -> finishLoad(started, state, outcome)));
    } catch (IOException | RuntimeException e) {
      executor.execute(() -> failLoad(started, e));
    }
  }

  private void finishLoad(Load finished, LoadedState<R, S> state, Errors committed) {
    lastLoadFailed = false;
    if (committed == Errors.NONE && !closed && !finished.log.isOver()) {
      loaded = state;
      state.start();
    }
    end(finished, loaded == null ? Journal.forClients(committed) : Errors.NONE);
  }

  private void failLoad(Load failed, Exception cause) {
    if (!lastLoadFailed && !closed && !failed.log.isOver()) {
      LOG.error(
          "Cannot load {}-{}; its clients will keep retrying", topic.name(), partition, cause);
    }
    lastLoadFailed = true;
    end(failed, Errors.COORDINATOR_NOT_AVAILABLE);
  }

  private void end(Load ended, Errors error) {
    load = null;
    ended.patience.cancel();
    if (ended.log.isOver()) {
      ended.drain(this::serve);
      refresh(environment.pool()); // The change that ended its epoch found this load in the way.
    } else {
      ended.drain(error == Errors.NONE ? this::serve : request -> request.fail(error));
    }
  }

  /** For threads that must not do the executor's work. */
  private void later(Runnable task) {
    environment.pool().execute(() -> executor.execute(task));
  }

  private void shutDown() {
    closed = true;
    if (loaded != null) {
      loaded.drop(Errors.NOT_COORDINATOR);
    }
    if (load != null) {
      load.drain(this::serve);
    }
  }

  private void runGuarded(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      shutDown();
      environment.onFatal().accept(e);
    }
  }

  /** The requests that wait for a replay. */
  private final class Load {
    final CoordinatorLog log;
    final Clock.Timer patience;
    private final Queue<Request<S, ?>> waiting = new ArrayDeque<>();
    private boolean slow;

    Load(CoordinatorLog log) {
      this.log = log;
      patience = environment.clock().schedule(LOAD_PATIENCE_MS, () -> later(this::losePatience));
    }

    void admit(Request<S, ?> request) {
      if (slow) {
        request.fail(Errors.COORDINATOR_LOAD_IN_PROGRESS);
      } else {
        waiting.add(request);
      }
    }

    void losePatience() {
      slow = true;
      drain(this::admit);
    }

    void drain(Consumer<Request<S, ?>> action) {
      for (Request<S, ?> request; (request = waiting.poll()) != null; ) {
        action.accept(request);
      }
    }
  }
}
