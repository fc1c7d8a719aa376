package dev.freshet.server.http;

import dev.freshet.server.runtime.Clock;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslHandler;
import java.io.ByteArrayOutputStream;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One client's connection: gathers its requests, has a worker answer one at a time, and closes if
 * the client is slow to send or to read. Its event loop owns all state.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close ends in channelInactive.
final class HttpConnection extends SimpleChannelInboundHandler<HttpObject> {
  static final int MAX_BODY_BYTES = 64 * 1024;

  /** For a whole request to arrive, and for a whole answer to be taken. */
  static final long PATIENCE_MS = 30_000;

  private record Task(Supplier<Response> answer, HttpVersion version, boolean keepAlive) {}

  private final Channel channel;
  private final Router router;
  private final Executor workers;
  private final Clock clock;
  private final Queue<Task> waiting = new ArrayDeque<>();
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();

  /** Of the request that is arriving; null while the rest of a refused one is thrown away. */
  private @Nullable HttpRequest head;

  private Clock.Timer deadline = () -> {};
  private boolean answering;

  HttpConnection(Channel channel, Router router, Executor workers, Clock clock) {
    this.channel = channel;
    this.router = router;
    this.workers = workers;
    this.clock = clock;
    restartDeadline();
  }

  @Override
  protected void channelRead0(ChannelHandlerContext unused, HttpObject part) {
    if (part.decoderResult().isFailure()) {
      String cause = String.valueOf(part.decoderResult().cause().getMessage());
      refuse(
          HttpException.badRequest("The request is not valid HTTP: " + HttpException.quoted(cause)),
          false);
      return;
    }
    if (part instanceof HttpRequest next) {
      begin(next);
    }
    if (part instanceof HttpContent content && head != null) {
      add(head, content);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext unused) {
    deadline.cancel();
    waiting.clear();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext unused, Throwable cause) {
    LoggerFactory.getLogger(HttpConnection.class).debug("An HTTP connection broke", cause);
    channel.close();
  }

  private void begin(HttpRequest next) {
    head = next;
    body.reset();
    boolean asksFirst = HttpUtil.is100ContinueExpected(next);
    if (HttpUtil.getContentLength(next, 0L) > MAX_BODY_BYTES) {
      refuse(tooLarge(), !asksFirst);
    } else if (asksFirst && !answering) {
      channel.writeAndFlush(
          new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
    }
  }

  private void add(HttpRequest request, HttpContent content) {
    if (body.size() + content.content().readableBytes() > MAX_BODY_BYTES) {
      refuse(tooLarge(), true);
      return;
    }
    body.writeBytes(ByteBufUtil.getBytes(content.content()));
    if (content instanceof LastHttpContent) {
      SslHandler tls = channel.pipeline().get(SslHandler.class);
      Arrival arrival =
          new Arrival(
              request,
              body.toByteArray(),
              (InetSocketAddress) channel.remoteAddress(),
              tls == null ? null : tls.engine().getSession(),
              channel::isActive);
      head = null;
      enqueue(
          new Task(
              () -> router.answer(arrival),
              request.protocolVersion(),
              HttpUtil.isKeepAlive(request)));
    }
  }

  /** Closing on a client that is still sending could cost it the answer. */
  private void refuse(HttpException refusal, boolean keepAlive) {
    head = null;
    enqueue(new Task(refusal::toResponse, HttpVersion.HTTP_1_1, keepAlive));
  }

  private void enqueue(Task task) {
    waiting.add(task);
    startNext();
  }

  private void startNext() {
    Task task = answering ? null : waiting.poll();
    // Reading goes on during an answer, as only that shows whether the client has gone.
    channel.config().setAutoRead(waiting.isEmpty());
    if (task != null) {
      answering = true;
      deadline.cancel();
      workers.execute(
          () -> {
            Response response = task.answer().get();
            onLoop(() -> send(response.message(), task));
          });
    }
  }

  private void send(FullHttpResponse response, Task task) {
    if (!channel.isActive()) {
      return;
    }
    HttpUtil.setKeepAlive(response.headers(), task.version(), task.keepAlive());
    restartDeadline();
    channel
        .writeAndFlush(response)
        .addListener(
            written -> {
              if (written.isSuccess() && task.keepAlive()) {
                answering = false;
                restartDeadline();
                startNext();
              } else {
                channel.close();
              }
            });
  }

  private void restartDeadline() {
    deadline.cancel();
    deadline = clock.schedule(PATIENCE_MS, () -> onLoop(channel::close));
  }

  private void onLoop(Runnable task) {
    try {
      channel.eventLoop().execute(task);
    } catch (RejectedExecutionException stopped) {
      // The server is closing, and with it this connection.
    }
  }

  private static HttpException tooLarge() {
    return new HttpException(
        HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE,
        "A body can have " + MAX_BODY_BYTES + " bytes at most.");
  }
}
