package dev.freshet.server.client;

import static dev.freshet.server.config.ConfigException.printable;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.freshet.server.security.sasl.SaslClient;
import dev.freshet.server.security.sasl.SaslClient.Conversation;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Logs a connection in, and again before the first request after half of the session's lifetime.
 * Requests wait meanwhile. The channel's event loop owns the state.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failure reaches the promises of the requests.
final class LoginKeeper extends ChannelOutboundHandlerAdapter {
  private record Held(Object request, ChannelPromise promise) {}

  private final SaslClient client;
  private final Executor worker;
  private final Queue<Held> held = new ArrayDeque<>();
  private @Nullable ChannelHandlerContext context;
  private boolean loggingIn;
  private boolean expires;
  private long renewAtNanos;

  LoginKeeper(SaslClient client, Executor worker) {
    this.client = client;
    this.worker = worker;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext added) {
    context = added;
  }

  @Override
  public void write(ChannelHandlerContext own, Object request, ChannelPromise promise) {
    if (!loggingIn && expires && System.nanoTime() - renewAtNanos >= 0) {
      logIn();
    }
    if (loggingIn) {
      held.add(new Held(request, promise));
    } else {
      own.write(request, promise);
    }
  }

  /** Gives the session's lifetime in milliseconds. A failure closes the channel. */
  CompletableFuture<Long> logIn() {
    loggingIn = true;
    Conversation conversation = client.begin();
    var handshake = new SaslHandshakeRequestData().setMechanism(client.mechanism());
    return send(handshake, 1, new SaslHandshakeResponseData())
        .thenCompose(answer -> onWorker(() -> open(conversation, answer)))
        .thenCompose(token -> converse(conversation, token))
        .whenCompleteAsync(this::finish, requireNonNull(context).executor());
  }

  private String open(Conversation conversation, SaslHandshakeResponseData answer)
      throws IOException {
    if (answer.errorCode() == Errors.NONE.code()) {
      return conversation.open();
    }
    throw new IOException(
        answer.mechanisms().isEmpty()
            ? "the listener does not use SASL"
            : "the listener offers only " + printable(String.join(", ", answer.mechanisms())));
  }

  private CompletableFuture<Long> converse(Conversation conversation, String token) {
    var request = new SaslAuthenticateRequestData().setAuthBytes(token.getBytes(UTF_8));
    return send(request, 2, new SaslAuthenticateResponseData())
        .thenCompose(
            answer ->
                onWorker(() -> next(conversation, answer))
                    .thenCompose(
                        next ->
                            next.isPresent()
                                ? converse(conversation, next.get())
                                : completedFuture(answer.sessionLifetimeMs())));
  }

  private static Optional<String> next(
      Conversation conversation, SaslAuthenticateResponseData answer) throws IOException {
    if (answer.errorCode() != Errors.NONE.code()) {
      throw new IOException(printable(String.valueOf(answer.errorMessage())));
    }
    return Optional.ofNullable(conversation.answer(new String(answer.authBytes(), UTF_8)));
  }

  private void finish(@Nullable Long lifetimeMs, @Nullable Throwable failure) {
    ChannelHandlerContext own = requireNonNull(context);
    loggingIn = false;
    expires = lifetimeMs != null && lifetimeMs > 0;
    if (lifetimeMs != null) {
      renewAtNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(lifetimeMs) / 2;
    } else {
      own.close();
    }
    // Taken out first, since a request's failure can lead to the next write at once.
    var waiting = new ArrayDeque<>(held);
    held.clear();
    for (Held each : waiting) {
      if (failure == null) {
        own.write(each.request(), each.promise());
      } else {
        each.promise().tryFailure(failure);
      }
    }
    own.flush();
  }

  private <T extends ApiMessage> CompletableFuture<T> send(
      ApiMessage request, int version, T response) {
    return Exchange.send(requireNonNull(context), request, version, response);
  }

  private <T> CompletableFuture<T> onWorker(Callable<T> step) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return step.call();
          } catch (Exception e) {
            throw new CompletionException(
                new SaslException(
                    "the login with " + client.mechanism() + " failed: " + e.getMessage(), e));
          }
        },
        worker);
  }
}
