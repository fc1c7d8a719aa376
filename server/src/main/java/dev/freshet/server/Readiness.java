package dev.freshet.server;

import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.metadata.Controller;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Whether a node can do what its roles are for. One that is cut off never learns that it was
 * fenced, so in a cluster the quorum must confirm that its metadata is current. Safe for any
 * thread.
 */
final class Readiness implements BooleanSupplier {
  private static final long WAIT_MS = 2_000;

  private final Controller controller;

  /** Callers share it, so that any number of them put one question to the quorum at a time. */
  private CompletableFuture<Boolean> confirmation = CompletableFuture.completedFuture(false);

  Readiness(Controller controller) {
    this.controller = controller;
  }

  /** Blocks for up to two seconds. */
  @Override
  public boolean getAsBoolean() {
    BrokerConfig config = controller.image().brokerConfig();
    if (config.cluster().isClustered()
        && !confirm().copy().completeOnTimeout(false, WAIT_MS, TimeUnit.MILLISECONDS).join()) {
      return false;
    }
    return !config.cluster().isBroker() || controller.image().isActive(config.nodeId());
  }

  private synchronized CompletableFuture<Boolean> confirm() {
    if (confirmation.isDone()) {
      confirmation = controller.decide(decision -> true).exceptionally(failure -> false);
    }
    return confirmation;
  }
}
