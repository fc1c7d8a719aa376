package dev.freshet.server.cli;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.freshet.server.client.BrokerConnection;
import dev.freshet.server.client.ClientSecurity;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/** A command's connection to a broker: one request at a time, all under one deadline. */
final class BlockingClient implements AutoCloseable {
  private final EventLoopGroup eventLoop =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final CompletableFuture<BrokerConnection> connection;
  private final Duration timeout;
  private final long deadlineNanos;

  private BlockingClient(InetSocketAddress address, ClientSecurity security, Duration timeout) {
    this.connection = BrokerConnection.open(eventLoop, address, "freshet-cli", security);
    this.timeout = timeout;
    this.deadlineNanos = System.nanoTime() + timeout.toNanos();
  }

  /** Starts to connect; the first call reports a failure to. */
  static BlockingClient connect(InetSocketAddress address, Duration timeout) throws IOException {
    return connect(address, ClientSecurity.NONE, timeout);
  }

  static BlockingClient connect(
      InetSocketAddress address, ClientSecurity security, Duration timeout) throws IOException {
    if (address.isUnresolved()) {
      throw new IOException("the host name is unknown");
    }
    return new BlockingClient(address, security, timeout);
  }

  <T extends ApiMessage> T call(ApiMessage request, int version, T response) throws IOException {
    try {
      return connection
          .thenCompose(open -> open.send(request, version, response))
          .orTimeout(deadlineNanos - System.nanoTime(), NANOSECONDS)
          .join();
    } catch (CompletionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new IOException(
          cause instanceof TimeoutException
              ? "nothing came within " + timeout.toMillis() + " ms"
              : Objects.requireNonNullElse(cause.getMessage(), "the connection closed"),
          cause);
    }
  }

  static void check(short errorCode) throws IOException {
    if (errorCode != 0) {
      throw new IOException("the answer was " + Errors.forCode(errorCode));
    }
  }

  @Override
  public void close() {
    eventLoop.shutdownGracefully(0, 0, NANOSECONDS).awaitUninterruptibly();
  }
}
