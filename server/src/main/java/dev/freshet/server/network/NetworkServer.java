package dev.freshet.server.network;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.api.ApiTable;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.config.Listener;
import dev.freshet.server.meter.RequestMeters;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.StartupException;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * The listeners and their event loops. Ports are bound first, so that a taken one stops the start
 * before anything is changed; clients wait in the backlog until {@link #serve}.
 */
public final class NetworkServer implements AutoCloseable {
  private static final int MAX_READ_BYTES = 128 * 1024;

  private final EventLoopGroup loops;
  private final Connections connections;

  /** By name, since the first hash of a record costs the start a good deal of time. */
  private final Map<String, Channel> bound = new LinkedHashMap<>();

  private NetworkServer(BrokerConfig config, Clock clock) {
    loops =
        new MultiThreadIoEventLoopGroup(
            config.get(BrokerSettings.NUM_NETWORK_THREADS),
            new DefaultThreadFactory("freshet-network"),
            Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    connections = new Connections(config, clock);
  }

  public static NetworkServer bind(BrokerConfig config, Clock clock) throws StartupException {
    NetworkServer server = new NetworkServer(config, clock);
    try {
      for (Listener listener : config.listeners()) {
        server.bound.put(listener.name(), server.bind(listener, config));
      }
      return server;
    } catch (StartupException e) {
      server.close();
      throw e;
    }
  }

  private Channel bind(Listener listener, BrokerConfig config) throws StartupException {
    InetSocketAddress address =
        listener.host().isEmpty()
            ? new InetSocketAddress(listener.port())
            : new InetSocketAddress(listener.host(), listener.port());
    String refusal = "Cannot listen on " + hostAndPort(listener.host(), listener.port()) + ": ";
    if (address.isUnresolved()) {
      throw new StartupException(refusal + "the host name is unknown. Correct it in listeners.");
    }
    ServerBootstrap bootstrap =
        new ServerBootstrap()
            .group(loops)
            .channelFactory(NetworkServer::newServerChannel)
            .option(ChannelOption.AUTO_READ, false)
            .option(ChannelOption.SO_REUSEADDR, true)
            .option(ChannelOption.SO_BACKLOG, config.get(BrokerSettings.SOCKET_LISTEN_BACKLOG_SIZE))
            .childOption(ChannelOption.TCP_NODELAY, true)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childOption(
                ChannelOption.RECVBUF_ALLOCATOR,
                new AdaptiveRecvByteBufAllocator(2048, 2048, MAX_READ_BYTES))
            .childHandler(connections.acceptorFor(listener.name()));
    int sendBytes = config.get(BrokerSettings.SOCKET_SEND_BUFFER_BYTES);
    int receiveBytes = config.get(BrokerSettings.SOCKET_RECEIVE_BUFFER_BYTES);
    if (sendBytes > 0) {
      bootstrap.childOption(ChannelOption.SO_SNDBUF, sendBytes);
    }
    if (receiveBytes > 0) {
      bootstrap.option(
          ChannelOption.SO_RCVBUF, receiveBytes); // Inherited, and in time for the handshake.
    }
    ChannelFuture binding = bootstrap.bind(address).awaitUninterruptibly();
    if (!binding.isSuccess()) {
      String reason = String.valueOf(binding.cause().getMessage());
      throw new StartupException(
          refusal
              + (reason.contains("in use")
                  ? "the port is in use. Stop the other process or set listeners."
                  : reason + ". Set listeners to an address and port that this user may bind."),
          binding.cause());
    }
    return binding.channel();
  }

  private static ServerChannel newServerChannel() {
    return Epoll.isAvailable() ? new EpollServerSocketChannel() : new NioServerSocketChannel();
  }

  /** An address as people write it. */
  public static String hostAndPort(String host, int port) {
    return (host.contains(":") ? "[" + host + "]" : host.isEmpty() ? "0.0.0.0" : host) + ":" + port;
  }

  /** Where a listener is bound. */
  public InetSocketAddress addressOf(Listener listener) {
    return (InetSocketAddress) requireNonNull(bound.get(listener.name())).localAddress();
  }

  /** Gives a listener TLS, SASL or both. */
  public void secure(String listenerName, ListenerSecurity security) {
    connections.secure(listenerName, security);
  }

  /** Takes up the limits of connections per address. It may look up host names. */
  public void limitAddresses(BrokerConfig config) {
    connections.addressLimits().reconfigure(config);
  }

  /** Where the open connections come from. */
  public Set<InetSocketAddress> clientAddresses() {
    return connections.clientAddresses();
  }

  /** Starts to accept connections; {@code config} gives the settings that can change. */
  public void serve(ApiTable apis, Supplier<BrokerConfig> config) {
    connections.start(apis, config);
    for (Channel listener : bound.values()) {
      listener.config().setAutoRead(true);
    }
  }

  /** Must come before {@link #serve}. */
  public void meterWith(RequestMeters meters) {
    connections.meterWith(meters);
  }

  public Map<String, Integer> connectionsByListener() {
    return connections.countByListener();
  }

  /** The event loops. */
  public List<Executor> loops() {
    List<Executor> executors = new ArrayList<>();
    loops.forEach(loop -> executors.add(new LoopExecutor(loop)));
    return executors;
  }

  /** How many requests have been started so far. */
  public long requestCount() {
    return connections.requestCount();
  }

  /** Closes the listeners and every connection, and waits for the event loops to end. */
  @Override
  public void close() {
    // First, or a client that connects just now is handed to a loop that has stopped.
    for (Channel listener : bound.values()) {
      listener.close().awaitUninterruptibly();
    }
    loops.shutdownGracefully(0, 10, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
