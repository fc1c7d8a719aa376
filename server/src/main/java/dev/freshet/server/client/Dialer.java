package dev.freshet.server.client;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.channel.EventLoopGroup;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Opens connections to brokers. Safe for any thread. */
public final class Dialer {
  private final EventLoopGroup eventLoops;
  private final Executor resolver;
  private final ClientSecurity security;

  /**
   * Connects on event loops of Netty's NIO transport.
   *
   * @param resolver looks up host names, which can block for seconds
   */
  public Dialer(EventLoopGroup eventLoops, Executor resolver, ClientSecurity security) {
    this.eventLoops = eventLoops;
    this.resolver = resolver;
    this.security = security;
  }

  CompletableFuture<BrokerConnection> open(String host, int port, String clientId) {
    // All in the resolver's task, so that no dialling begins once the resolver is closed.
    return completedFuture(host)
        .thenComposeAsync(
            name ->
                BrokerConnection.open(
                    eventLoops, new InetSocketAddress(name, port), clientId, security),
            resolver);
  }
}
