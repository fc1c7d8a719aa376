package dev.freshet.server.network;

import io.netty.util.concurrent.EventExecutor;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.LoggerFactory;

/** An event loop for other threads to use, which may outlive it while the broker stops. */
final class LoopExecutor implements Executor {
  private final EventExecutor loop;

  LoopExecutor(EventExecutor loop) {
    this.loop = loop;
  }

  @Override
  public void execute(Runnable task) {
    try {
      loop.execute(task);
    } catch (RejectedExecutionException stopped) {
      LoggerFactory.getLogger(LoopExecutor.class).debug("Dropped a task for a stopped event loop");
    }
  }
}
