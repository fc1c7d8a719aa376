package dev.freshet.server.api;

import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * Serves one API. It is called on the connection's event loop and must not block.
 *
 * <p>The connection's next request starts when the returned future completes, or earlier on {@link
 * Call#tookEffect} if it {@link ApiTable#startsEarly}. Answers leave in the order of their
 * requests. An exception, thrown or in the future, closes the connection; whatever a client can get
 * wrong belongs in the answer.
 */
@FunctionalInterface
public interface Handler<Q extends ApiMessage> {
  CompletableFuture<? extends ApiMessage> handle(Call call, Q request);
}
