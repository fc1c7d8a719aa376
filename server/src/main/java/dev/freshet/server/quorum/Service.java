package dev.freshet.server.quorum;

import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;

/** Answers calls, on the {@link Loop}. */
interface Service {
  /**
   * Begins to answer one call, without blocking.
   *
   * @param groupId that of the caller's {@link Charter}; zero if it has none
   */
  CompletableFuture<byte[]> serve(Call call, Member caller, Uuid groupId, In request);
}
