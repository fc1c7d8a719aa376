package dev.freshet.server.http;

import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.RareLog;
import dev.freshet.server.runtime.WorkerPool;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * Serves routes on a socket. It has an event loop of its own, which owns the counts of connections,
 * and a worker for each request under way, so that no wait holds up another request.
 */
public final class HttpServer implements AutoCloseable {
  static final int MAX_CONNECTIONS = 512;

  /** So that no one client can keep out the probes and scrapers. */
  static final int MAX_CONNECTIONS_PER_ADDRESS = 128;

  /** Tokens and cookies can be long. */
  private static final int MAX_HEADER_BYTES = 32 * 1024;

  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("freshet-http"), NioIoHandler.newFactory());
  private final WorkerPool workers;
  private final Router router;
  private final Gate gate;
  private final Clock clock;
  private final RareLog refusals;
  private final Map<InetAddress, Integer> connectionsFrom = new HashMap<>();
  private int connections;

  /**
   * Makes a server.
   *
   * @param ownNames the names with a dot under which it may be reached
   */
  public HttpServer(
      List<Route> routes,
      Collection<String> ownNames,
      Gate gate,
      Clock clock,
      Consumer<Throwable> onFatal) {
    this.gate = gate;
    this.clock = clock;
    router = new Router(routes, new SiteRule(ownNames), gate);
    workers = new WorkerPool("freshet-http-worker", MAX_CONNECTIONS, onFatal);
    refusals = new RareLog(LoggerFactory.getLogger(HttpServer.class), clock);
  }

  /** Takes over a socket that is bound, and starts to accept its connections. */
  public void serve(ServerSocketChannel bound) {
    ChannelFactory<ServerChannel> adopt = () -> new NioServerSocketChannel(bound);
    new ServerBootstrap()
        .group(loop)
        .channelFactory(adopt)
        .childOption(ChannelOption.TCP_NODELAY, true)
        .childHandler(
            new ChannelInitializer<Channel>() {
              @Override
              protected void initChannel(Channel channel) {
                admit(channel);
              }
            })
        .register()
        .syncUninterruptibly();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Nothing follows a refusal's close.
  private void admit(Channel channel) {
    InetAddress from = ((InetSocketAddress) channel.remoteAddress()).getAddress();
    int own = connectionsFrom.getOrDefault(from, 0);
    if (own >= MAX_CONNECTIONS_PER_ADDRESS || connections >= MAX_CONNECTIONS) {
      refusals.warn(
          "Refusing the HTTP connection from "
              + channel.remoteAddress()
              + ": there are "
              + connections
              + " already, "
              + own
              + " of them from that address");
      channel.close();
      return;
    }
    connections++;
    connectionsFrom.put(from, own + 1);
    channel
        .closeFuture()
        .addListener(
            closed -> {
              connections--;
              connectionsFrom.computeIfPresent(from, (same, open) -> open == 1 ? null : open - 1);
            });
    gate.secure(channel);
    channel
        .pipeline()
        .addLast(new HttpServerCodec(new HttpDecoderConfig().setMaxHeaderSize(MAX_HEADER_BYTES)))
        .addLast(new HttpConnection(channel, router, workers, clock));
  }

  /** Closes every connection, which ends the waits, and lets other work finish. */
  @Override
  public void close() {
    loop.shutdownGracefully(0, 10, TimeUnit.SECONDS).awaitUninterruptibly();
    workers.close();
  }
}
