package dev.freshet.server.quorum;

import dev.freshet.server.runtime.WorkerPool;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.logging.Level;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.netty.channel.EventLoopGroup;
import org.apache.ratis.thirdparty.io.netty.channel.nio.NioEventLoopGroup;
import org.apache.ratis.thirdparty.io.netty.util.concurrent.DefaultThreadFactory;

/**
 * The one thread that runs the quorum's sockets and timers and owns most of its state, with a pool
 * for what may block. It keeps real time: a test that moves the broker's clock deposes no leader.
 */
final class Loop implements Executor, AutoCloseable {
  private static final int MAX_WORKERS = 8;

  /** The log of Ratis' own copy of gRPC, which would print a trace for each broken connection. */
  private final java.util.logging.Logger grpcLog =
      java.util.logging.Logger.getLogger(Status.class.getPackageName());

  private final EventLoopGroup group =
      new NioEventLoopGroup(1, new DefaultThreadFactory("freshet-quorum"));
  private final WorkerPool workers;
  private final Consumer<Throwable> onFatal;

  Loop(Consumer<Throwable> onFatal) {
    this.onFatal = onFatal;
    if (grpcLog.getLevel() == null) {
      grpcLog.setLevel(Level.SEVERE);
    }
    workers = new WorkerPool("freshet-quorum-worker", MAX_WORKERS, onFatal);
  }

  EventLoopGroup group() {
    return group;
  }

  Executor workers() {
    return workers;
  }

  long nowMs() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  /** Runs a task, or drops it once the loop is closed. */
  @Override
  public void execute(Runnable task) {
    try {
      group.execute(() -> run(task));
    } catch (RejectedExecutionException e) {
      // Closed.
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Failures go to onFatal.
  void after(long delayMs, Runnable task) {
    try {
      group.schedule(() -> run(task), delayMs, TimeUnit.MILLISECONDS);
    } catch (RejectedExecutionException e) {
      // Closed.
    }
  }

  /** Hands a future's outcome to one of two actions, on the loop. */
  @SuppressWarnings("FutureReturnValueIgnored") // Failures go to onFatal.
  <T> void when(CompletableFuture<T> future, Consumer<T> onValue, Consumer<Throwable> onFailure) {
    future.whenComplete(
        (value, failure) ->
            execute(
                failure == null
                    ? () -> onValue.accept(value)
                    : () -> onFailure.accept(Declined.unwrap(failure))));
  }

  /** Makes a call into Ratis, which may block before it returns its future. */
  <T> CompletableFuture<T> offload(Callable<CompletableFuture<T>> call) {
    var started = new CompletableFuture<CompletableFuture<T>>();
    workers.execute(
        () -> {
          try {
            started.complete(call.call());
          } catch (Exception e) {
            started.completeExceptionally(e);
          }
        });
    return started.thenCompose(future -> future);
  }

  private void run(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      onFatal.accept(e);
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // It has been waited for.
  public void close() {
    group.shutdownGracefully(0, 10, TimeUnit.SECONDS).awaitUninterruptibly();
    workers.close();
  }
}
