package dev.freshet.server.transaction;

import dev.freshet.server.coordinator.Effects;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gets new producer ids for a state machine, which cannot block. Owned by its executor. */
final class SpareProducerId {
  private final Supplier<CompletableFuture<Long>> source;
  private final Effects<?> effects;
  private @Nullable CompletableFuture<Long> spare;

  SpareProducerId(Supplier<CompletableFuture<Long>> source, Effects<?> effects) {
    this.source = source;
    this.effects = effects;
  }

  /**
   * Uses an id now, if one is at hand. Otherwise one of the other tasks runs later, when the state
   * may have changed.
   */
  void take(LongConsumer use, Runnable startOver, Runnable onFailure) {
    CompletableFuture<Long> id =
        spare == null || spare.isCompletedExceptionally() ? source.get() : spare;
    if (id.isDone() && !id.isCompletedExceptionally()) {
      spare = null;
      use.accept(id.join());
    } else {
      spare = id;
      var unused =
          id.whenComplete(
              (got, failure) -> effects.resume(failure == null ? startOver : onFailure));
    }
  }
}
