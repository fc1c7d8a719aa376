package dev.freshet.server;

import dev.freshet.server.client.ClientSecurity;
import dev.freshet.server.client.ConnectedPeers;
import dev.freshet.server.client.Dialer;
import dev.freshet.server.client.Peers;
import dev.freshet.server.metadata.BrokerImage;
import dev.freshet.server.metadata.Endpoint;
import dev.freshet.server.metadata.MetadataImage;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.Links;
import dev.freshet.server.runtime.WorkerPool;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The threads on which a broker in a cluster calls the others, at their inter-broker listeners. */
final class PeerNetwork implements AutoCloseable {
  private static final int RESOLVER_THREADS = 4;

  private final Supplier<MetadataImage> image;
  private final Links links;
  private final Clock clock;
  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("freshet-peers"), NioIoHandler.newFactory());
  private final WorkerPool resolver;
  private final Dialer dialer;

  PeerNetwork(
      Supplier<MetadataImage> image,
      ClientSecurity security,
      Links links,
      Clock clock,
      Consumer<Throwable> onFatal) {
    this.image = image;
    this.links = links;
    this.clock = clock;
    resolver = new WorkerPool("freshet-resolver", RESOLVER_THREADS, onFatal);
    dialer = new Dialer(loop, resolver, security);
  }

  /** With connections of their own, so that their requests wait behind nobody else's. */
  Peers newPeers() {
    return new ConnectedPeers(
        image.get().brokerConfig().nodeId(), this::addressOf, dialer, links, clock);
  }

  private @Nullable InetSocketAddress addressOf(int nodeId) {
    MetadataImage current = image.get();
    BrokerImage broker = current.broker(nodeId);
    Endpoint endpoint =
        broker == null
            ? null
            : broker.endpoints().get(current.brokerConfig().cluster().interBrokerListener());
    return endpoint == null
        ? null
        : InetSocketAddress.createUnresolved(endpoint.host(), endpoint.port());
  }

  @Override
  public void close() {
    resolver.close();
    loop.shutdownGracefully(0, 10, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
