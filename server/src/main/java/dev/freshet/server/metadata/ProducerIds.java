package dev.freshet.server.metadata;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;

/**
 * Hands out producer ids from blocks that the controller has stored, so that none is given twice,
 * whatever crashes. A restart skips the rest of a block. Its monitor guards its state.
 */
public final class ProducerIds {
  private final Controller controller;
  private long nextId;
  private long endId;
  private CompletableFuture<Void> refill = completedFuture(null);

  public ProducerIds(Controller controller) {
    this.controller = controller;
  }

  /** Fails if a new block is needed and cannot be stored; a later call tries again. */
  public synchronized CompletableFuture<Long> next() {
    if (nextId < endId) {
      return completedFuture(nextId++);
    }
    if (refill.isDone()) {
      refill = controller.reserveProducerIds().thenAccept(this::use);
    }
    return refill.thenCompose(done -> next());
  }

  private synchronized void use(ProducerIdBlock block) {
    nextId = block.firstId();
    endId = block.endId();
  }
}
