package dev.freshet.server.client;

import dev.freshet.server.security.sasl.SaslSession;
import io.netty.channel.ChannelOutboundInvoker;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/** A request, and the message that holds its answer once {@code answered} completes. */
record Exchange(
    ApiMessage request,
    short version,
    ApiMessage response,
    CompletableFuture<@Nullable Void> answered) {

  /** Sends from a place in a channel's pipeline, and gives {@code response} once it is filled. */
  static <T extends ApiMessage> CompletableFuture<T> send(
      ChannelOutboundInvoker from, ApiMessage request, int version, T response) {
    var exchange = new Exchange(request, (short) version, response, new CompletableFuture<>());
    from.writeAndFlush(exchange)
        .addListener(
            result -> {
              if (!result.isSuccess()) {
                exchange.answered().completeExceptionally(result.cause());
              }
            });
    return exchange.answered().thenApply(unused -> response);
  }

  /** SaslHandshake has no flexible version. */
  boolean isFlexible() {
    return request.apiKey() != SaslSession.HANDSHAKE_KEY;
  }
}
