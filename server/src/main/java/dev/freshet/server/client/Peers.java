package dev.freshet.server.client;

import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.ApiMessage;

/** The other brokers of a cluster, as one of them sends requests to them. Safe for any thread. */
public interface Peers {
  /**
   * Sends a request and reads the answer into the empty message {@code response}. The future fails
   * if the broker is unknown, cannot be reached or takes too long; the request may still have had
   * its effect.
   */
  <T extends ApiMessage> CompletableFuture<T> send(
      int nodeId, ApiMessage request, int version, T response, long timeoutMs);
}
