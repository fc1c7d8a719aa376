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
 * The coordinator of one partition. It loads its state when a request needs it: at first, and again
 * after a failed write made it drop the state. Its serial executor owns all of its fields.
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
  private final Executor executor;
  private @Nullable LoadedState<R, S> loaded;
  private @Nullable Load load;
  private boolean lastLoadFailed;
  private boolean closed;

  Shard(
      CoordinatorTopic topic,
      int partition,
      RecordCodec<R> codec,
      Function<Effects<R>, S> newState,
      Environment environment) {
    this.topic = topic;
    this.partition = partition;
    this.codec = codec;
    this.newState = newState;
    this.environment = environment;
    var serial = new SerialExecutor(new CallerFirstExecutor(environment.pool()));
    this.executor = task -> serial.execute(() -> runGuarded(task));
  }

  <T> CompletableFuture<T> submit(Operation<S, T> operation, Function<Errors, T> failure) {
    var request = new Request<>(operation, failure, new CompletableFuture<>());
    executor.execute(() -> serve(request));
    return request.answer();
  }

  void close() {
    executor.execute(this::shutDown);
  }

  private void serve(Request<S, ?> request) {
    if (closed) {
      request.fail(Errors.NOT_COORDINATOR);
    } else if (loaded != null && !loaded.isDropped()) {
      loaded.run(request);
    } else if (load != null) {
      load.admit(request);
    } else {
      startLoad(request);
    }
  }

  private void startLoad(Request<S, ?> first) {
    loaded = null;
    CoordinatorLog log = topic.log(partition);
    if (log == null) {
      first.fail(Errors.NOT_COORDINATOR);
      return;
    }
    var started = new Load();
    load = started;
    started.admit(first);
    Executor pool = environment.pool();
    Clock.Timer patience =
        environment
            .clock()
            .schedule(
                LOAD_PATIENCE_MS,
                () -> pool.execute(() -> executor.execute(started::losePatience)));
    pool.execute(
        () -> {
          Runnable outcome = replay(log, started);
          patience.cancel();
          executor.execute(outcome);
        });
  }

  /** Runs on the pool, and returns what the executor has to do next. */
  private Runnable replay(CoordinatorLog log, Load started) {
    try {
      var state = new LoadedState<>(log, codec, newState, environment, executor);
      state.replay();
      return () -> finishLoad(started, state);
    } catch (IOException | RuntimeException e) {
      return () -> failLoad(started, e);
    }
  }

  private void finishLoad(Load finished, LoadedState<R, S> state) {
    load = null;
    lastLoadFailed = false;
    if (!closed) {
      loaded = state;
      state.start();
    }
    finished.drain(this::serve);
  }

  private void failLoad(Load failed, Exception cause) {
    if (!lastLoadFailed && !closed) {
      LOG.error(
          "Cannot load {}-{}; its clients will keep retrying", topic.name(), partition, cause);
    }
    load = null;
    lastLoadFailed = true;
    failed.drain(request -> request.fail(Errors.COORDINATOR_NOT_AVAILABLE));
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
    private final Queue<Request<S, ?>> waiting = new ArrayDeque<>();
    private boolean slow;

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
