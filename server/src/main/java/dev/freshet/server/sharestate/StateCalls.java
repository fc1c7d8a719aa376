package dev.freshet.server.sharestate;

import java.util.concurrent.CompletableFuture;

/** A way to the share coordinator. Any thread may use it, and its futures never fail. */
@FunctionalInterface
public interface StateCalls {
  CompletableFuture<StoredState> call(StateCall call);
}
