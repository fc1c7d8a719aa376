package dev.freshet.server.network;

import static java.util.Objects.requireNonNull;

import dev.freshet.server.api.ApiTable;
import dev.freshet.server.api.Peer;
import dev.freshet.server.config.BrokerConfig;
import dev.freshet.server.config.BrokerSettings;
import dev.freshet.server.config.Listener;
import dev.freshet.server.config.SecurityProtocol;
import dev.freshet.server.meter.RequestMeters;
import dev.freshet.server.runtime.Clock;
import dev.freshet.server.runtime.FileLimit;
import dev.freshet.server.runtime.RareLog;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The open connections of a broker: admits them, and visits them for time-outs. Safe for any
 * thread.
 */
final class Connections {
  private static final String ANONYMOUS = "User:ANONYMOUS";
  private static final long MAX_IDLE_CHECK_INTERVAL_MS = 30_000;

  private final Clock clock;
  private final MemoryBudget budget;
  private final RareLog refusals;
  private final FileLimit files;
  private final LongAdder requestCount = new LongAdder();
  private final AtomicInteger count = new AtomicInteger();
  private final Set<Connection> open = ConcurrentHashMap.newKeySet();
  private final Map<String, ListenerSecurity> secured = new ConcurrentHashMap<>();
  private final AddressLimits addresses = new AddressLimits();
  private volatile @Nullable ConnectionRules rules;
  private volatile Supplier<BrokerConfig> config;
  private volatile @Nullable RequestMeters meters;

  Connections(BrokerConfig initial, Clock clock) {
    this.clock = clock;
    config = () -> initial;
    files = new FileLimit(initial.get(BrokerSettings.FRESHET_MAX_OPEN_FILES));
    budget =
        new MemoryBudget(
            initial.get(BrokerSettings.QUEUED_MAX_REQUEST_BYTES),
            clock,
            () -> visit(Connection::shedIfStalled));
    refusals = new RareLog(LoggerFactory.getLogger(Connections.class), clock);
  }

  void start(ApiTable apis, Supplier<BrokerConfig> current) {
    for (Listener listener : current.get().listeners()) {
      if (current.get().ofListener(listener.name()).protocol() != SecurityProtocol.PLAINTEXT
          && !secured.containsKey(listener.name())) {
        throw new IllegalStateException("The listener " + listener.name() + " was not secured");
      }
    }
    config = current;
    long maxIdleMs = current.get().get(BrokerSettings.CONNECTIONS_MAX_IDLE_MS);
    int maxFrameBytes = current.get().get(BrokerSettings.SOCKET_REQUEST_MAX_BYTES);
    var referrals =
        new Referrals(
            current.get().nodeId(), clock, LoggerFactory.getLogger(Referrals.class)::warn);
    rules =
        new ConnectionRules(
            apis,
            maxFrameBytes,
            maxIdleMs,
            clock,
            budget,
            requestCount,
            refusals,
            referrals,
            meters);
    if (maxIdleMs >= 0) {
      closeIdleEvery(Math.max(10, Math.min(maxIdleMs / 4, MAX_IDLE_CHECK_INTERVAL_MS)));
    }
  }

  void secure(String listenerName, ListenerSecurity security) {
    secured.put(listenerName, security);
  }

  AddressLimits addressLimits() {
    return addresses;
  }

  Set<InetSocketAddress> clientAddresses() {
    var clients = new HashSet<InetSocketAddress>();
    for (Connection connection : open) {
      clients.add(connection.clientAddress());
    }
    return clients;
  }

  void meterWith(RequestMeters meters) {
    this.meters = meters;
  }

  Map<String, Integer> countByListener() {
    Map<String, Integer> counts = new HashMap<>();
    config.get().listeners().forEach(listener -> counts.put(listener.name(), 0));
    open.forEach(connection -> counts.merge(connection.listenerName(), 1, Integer::sum));
    return counts;
  }

  long requestCount() {
    return requestCount.sum();
  }

  ChannelHandler acceptorFor(String listenerName) {
    return new ChannelInitializer<Channel>() {
      @Override
      protected void initChannel(Channel channel) {
        admit(channel, listenerName);
      }
    };
  }

  @SuppressWarnings(
      "FutureReturnValueIgnored") // Nothing follows the close of a refused connection.
  private void admit(Channel channel, String listenerName) {
    Peer peer = new Peer(listenerName, (InetSocketAddress) channel.remoteAddress(), ANONYMOUS);
    InetAddress address = peer.address().getAddress();
    String ofAddress = addresses.add(address);
    String ofBroker = whyNot(count.incrementAndGet(), listenerName);
    String refusal = ofAddress != null ? ofAddress : ofBroker;
    if (refusal != null) {
      count.decrementAndGet();
      addresses.remove(address);
      refusals.warn("Refusing the connection from " + peer.address() + ": " + refusal);
      channel.close();
      return;
    }
    ListenerSecurity security = secured.get(listenerName);
    Gate gate = security == null ? null : new Gate(channel, peer, security, clock);
    Connection connection = new Connection(channel, peer, gate, requireNonNull(rules));
    open.add(connection);
    channel.pipeline().addLast(connection);
    channel
        .closeFuture()
        .addListener(
            closed -> {
              open.remove(connection);
              count.decrementAndGet();
              addresses.remove(address);
            });
  }

  /** Why there cannot be so many connections, or null. */
  private @Nullable String whyNot(int connections, String listenerName) {
    BrokerConfig current = config.get();
    int max = current.get(BrokerSettings.MAX_CONNECTIONS);
    // Clients must not be able to crowd out replication, where that has a listener of its own.
    boolean forBrokers =
        current.cluster().isClustered()
            && current.listeners().size() > 1
            && listenerName.equals(current.cluster().interBrokerListener());
    if (connections > max && !forBrokers) {
      return "max.connections is " + max;
    }
    return connections > FileLimit.SAFE && connections > files.connections()
        ? "the limit of open files leaves room for " + files.connections() + "; raise ulimit -n"
        : null;
  }

  private void closeIdleEvery(long intervalMs) {
    clock.schedule(
        intervalMs,
        () -> {
          visit(Connection::closeIfIdle);
          closeIdleEvery(intervalMs);
        });
  }

  private void visit(Consumer<Connection> action) {
    for (Connection connection : open) {
      connection.loop().execute(() -> action.accept(connection));
    }
  }
}
