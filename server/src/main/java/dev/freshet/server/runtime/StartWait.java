package dev.freshet.server.runtime;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets a starting node wait for other nodes, for as long as it takes. It logs what the node waits
 * for, and gives up when the node is told to stop or its thread is interrupted. One thread uses it.
 */
public final class StartWait {
  private static final Logger LOG = LoggerFactory.getLogger(StartWait.class);
  private static final long STEP_MS = 20;
  private static final long QUIET_MS = 2000;
  private static final long REPEAT_MS = 30_000;

  private final BooleanSupplier stopRequested;
  private String logged = "";
  private long waitedMs;

  public StartWait(BooleanSupplier stopRequested) {
    this.stopRequested = stopRequested;
  }

  /**
   * Waits for a future, and passes on a {@link StartupException} that it fails with.
   *
   * @param what words that can follow "Waiting for"
   */
  public <T> T until(CompletableFuture<T> future, String what) throws StartupException {
    while (!future.isDone()) {
      briefly(future, what);
    }
    try {
      return future.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof StartupException refusal) {
        throw refusal;
      }
      throw new StartupException("Gave up waiting for " + what + ": " + e.getCause(), e);
    }
  }

  /** Waits a moment, or less if the future completes. */
  public void briefly(CompletableFuture<?> future, String what) throws StartupException {
    try {
      future.get(STEP_MS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw new StartupException("Interrupted while waiting for " + what + ".", e);
    } catch (TimeoutException | ExecutionException e) {
      waitedMs += STEP_MS;
    }
    if (stopRequested.getAsBoolean()) {
      throw new StartupException("Stopped while waiting for " + what + ".");
    }
    if (waitedMs >= (what.equals(logged) ? REPEAT_MS : QUIET_MS)) {
      LOG.info("Waiting for {}", what.replaceAll("\\p{Cc}", "?"));
      logged = what;
      waitedMs = 0;
    }
  }
}
